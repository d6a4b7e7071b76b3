#include "html/thinning.h"

#include <algorithm>

namespace gpuprofile::tool::html {

int64_t fair_share(std::vector<int64_t> sizes, int64_t budget) {
  std::ranges::sort(sizes);
  for (int64_t lanes_left = std::ssize(sizes); const int64_t size : sizes) {
    if (size > budget / lanes_left) return std::max<int64_t>(budget / lanes_left, 1);
    budget -= size;
    --lanes_left;
  }
  return sizes.empty() ? 1 : sizes.back();
}

// A third of the share goes to marks that are full, and the rest to those that end early, at a gap
// or beside a long span.
MarkRows::MarkRows(const Lane& lane, int64_t share) : kind_(lane.key.kind) {
  if (lane.spans <= share) return;
  const int64_t third = std::max<int64_t>(share / 3, 1);
  max_count_ = (lane.spans + third - 1) / third;
  max_length_ns_ = (lane.last_ns - lane.first_ns) / third;
  splits_left_ = 2 * third;
}

Mark* MarkRows::add(const Span& span, const Setting& setting) {
  // Each node of a graph tells of the one call that launched them all.
  const bool repeats = seen_ > 0 && span.start_ns == previous_.start_ns;
  if (kind_ == LaneKind::launches && repeats && span.look.label == previous_.look.label)
    return nullptr;
  previous_ = span;
  ++seen_;

  const bool is_partly_busy = kind_ == LaneKind::summarised || kind_ == LaneKind::steps;
  const int64_t busy_ns = is_partly_busy ? static_cast<int64_t>(span.value) : span.length_ns;
  std::vector<Mark>& row = row_for(span);
  if (row.empty() || !joins(row.back(), span, setting)) {
    row.push_back({.start_ns = span.start_ns,
                   .end_ns = span.start_ns,
                   .other = span.other,
                   .setting = setting});
  }
  Mark& mark = row.back();
  mark.busy_ns += std::clamp<int64_t>(span.end_ns() - mark.end_ns, 0, busy_ns);
  mark.end_ns = std::max(mark.end_ns, span.end_ns());
  if (mark.count++ == 0 || span.length_ns > mark.longest_ns) {
    mark.longest_ns = span.length_ns;
    mark.look = span.look;
  }
  return mark.count == 1 ? &mark : nullptr;
}

std::vector<Mark>& MarkRows::row_for(const Span& span) {
  for (std::vector<Mark>& row : rows_) {
    if (row.back().end_ns <= span.start_ns) return row;
  }
  return rows_.size() < max_rows ? rows_.emplace_back() : rows_.back();
}

bool MarkRows::joins(const Mark& mark, const Span& span, const Setting& setting) {
  if (setting.is_spared || mark.setting.is_spared ||
      setting.windows_before != mark.setting.windows_before || mark.count >= max_count_)
    return false;
  const bool too_long = span.end_ns() - mark.start_ns > max_length_ns_;
  if (!too_long || splits_left_ == 0) return true;
  --splits_left_;
  return false;
}

Curve::Curve(const Lane& lane, int64_t share)
    : max_count_((lane.spans + share - 1) / share),
      spacing_ns_(std::max<int64_t>(bounded_length(lane.spacings.percentile(50).value_or(1)), 1)),
      splits_left_(share / 2) {}

void Curve::add(const Span& span) {
  const int64_t length_ns = span.length_ns > 0 ? span.length_ns : spacing_ns_;
  // A reading that only comes late leaves no hole.
  const bool follows_hole =
      !points_.empty() && span.start_ns - points_.back().end_ns > length_ns / 4 * 3;
  if (!points_.empty() && !follows_hole) points_.back().end_ns = span.start_ns;
  if (points_.empty() || points_.back().count == max_count_ || (follows_hole && splits_left_-- > 0))
    points_.push_back({.start_ns = span.start_ns});
  Point& point = points_.back();
  point.end_ns = span.start_ns + length_ns;
  ++point.count;
  point.measured_ns += static_cast<double>(length_ns);
  point.sum += span.value;
  point.sum_by_time += span.value * static_cast<double>(length_ns);
}

}  // namespace gpuprofile::tool::html
