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

// A quarter of the share goes to the stretch in the middle, a quarter to marks that are full, and
// half to those that end early, at a gap or beside a long span.
MarkRows::MarkRows(const Lane& lane, int64_t share) : kind_(lane.key.kind) {
  if (lane.spans <= share) return;
  const int64_t quarter = std::max<int64_t>(share / 4, 1);
  max_count_ = (lane.spans + quarter - 1) / quarter;
  max_length_ns_ = (lane.last_ns - lane.first_ns) / quarter;
  splits_left_ = 2 * quarter;
  detail_begin_ = (lane.spans - quarter) / 2;
  detail_end_ = detail_begin_ + quarter;
}

void MarkRows::add(const Span& span) {
  // Each node of a graph tells of the one call that launched them all.
  const bool repeats = seen_ > 0 && span.start_ns == previous_.start_ns;
  if (kind_ == LaneKind::launches && repeats && span.label == previous_.label) return;
  previous_ = span;
  if (seen_ == detail_begin_) detail_from_ns_ = span.start_ns;
  if (seen_ < detail_end_) detail_to_ns_ = span.end_ns();

  const bool summarised = kind_ == LaneKind::summarised;
  const int64_t busy_ns = summarised ? static_cast<int64_t>(span.value) : span.length_ns;
  std::vector<Mark>& row = row_for(span);
  if (row.empty() || !joins(row.back(), span))
    row.push_back({.start_ns = span.start_ns, .end_ns = span.start_ns, .count = 0});
  Mark& mark = row.back();
  mark.busy_ns += std::clamp<int64_t>(span.end_ns() - mark.end_ns, 0, busy_ns);
  mark.end_ns = std::max(mark.end_ns, span.end_ns());
  if (mark.count++ == 0 || span.length_ns > mark.longest_ns) {
    mark.longest_ns = span.length_ns;
    mark.label = span.label;
  }
  ++seen_;
}

std::vector<Mark>& MarkRows::row_for(const Span& span) {
  for (std::vector<Mark>& row : rows_) {
    if (row.back().end_ns <= span.start_ns) return row;
  }
  return rows_.size() < max_rows ? rows_.emplace_back() : rows_.back();
}

bool MarkRows::joins(const Mark& mark, const Span& span) {
  const bool in_detail = seen_ >= detail_begin_ && seen_ <= detail_end_;
  if (in_detail || mark.count >= max_count_) return false;
  const bool too_long = span.end_ns() - mark.start_ns > max_length_ns_;
  if (!too_long || splits_left_ == 0) return true;
  --splits_left_;
  return false;
}

void Curve::add(const Span& span) {
  if (points_.empty() || points_.back().count == max_count_)
    points_.push_back({.start_ns = span.start_ns});
  Point& point = points_.back();
  const auto length_ns = static_cast<double>(span.length_ns);
  ++point.count;
  point.measured_ns += length_ns;
  point.sum += span.value;
  point.sum_by_time += span.value * length_ns;
}

}  // namespace gpuprofile::tool::html
