// Cuts a sequence of launches into steps, once its rhythm is known.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/timeline/rhythm.h"

namespace gpuprofile::tool {
namespace {

using Positions = std::vector<int64_t>;
using Sequence = std::span<const Launched>;

Sequence between(Sequence all, int64_t from, int64_t to) { return all.first(to).subspan(from); }

bool are_alike(Sequence a, Sequence b) {
  return std::ranges::equal(a, b, {}, &Launched::name, &Launched::name);
}

bool computes(Sequence part) { return std::ranges::any_of(part, &Launched::computes); }

/// For how many operations from that position on, up to a period, the names are those of a period
/// before.
int64_t repeated_from(Sequence all, int64_t from, int64_t period) {
  int64_t count = 0;
  while (count < period && from + count < std::ssize(all) &&
         all[from + count].name == all[from + count - period].name)
    ++count;
  return count;
}

Positions anchors_in(Sequence all, const Rhythm& rhythm) {
  Positions anchors;
  for (int64_t at = rhythm.first, seen = 0; at <= rhythm.last; ++at) {
    if (all[at].name == rhythm.anchor && seen++ % rhythm.stride == 0) anchors.push_back(at);
  }
  return anchors;
}

/// From an anchor to the nearer end of its step, which shows where the last step stops being like
/// the one before it. 0 unless that is close by.
int64_t offset_of_border(Sequence all, const Positions& anchors) {
  constexpr int64_t always_close = 4;
  const int64_t last = anchors.back();
  const int64_t period = last - anchors.end()[-2];
  const int64_t tail = repeated_from(all, last, period);
  const int64_t offset = 2 * tail >= period ? tail - period : tail;
  return std::abs(offset) <= std::max(period / 4, always_close) ? offset : 0;
}

/// Finds the steps of another kind, such as validation's, that lie between the usual ones.
class OtherSteps {
 public:
  OtherSteps(Sequence all, Sequence usual) : all_(all), period_(std::ssize(usual)) {
    for (const Launched& work : usual) ++uses_[work.name];
  }

  /// The borders of a loop in that stretch, from its first step's start to its last one's end. Its
  /// steps share a name that the usual step launches once, which a model's layers do not.
  Positions loop_in(int64_t from, int64_t to) const {
    std::map<NameId, Positions> places;
    for (int64_t at = from; at < to; ++at) {
      if (uses_of(all_[at].name) == 1) places[all_[at].name].push_back(at);
    }
    Positions best;
    for (const auto& [name, at] : places) {
      Positions borders = borders_around(at, from, to);
      if (borders.size() > best.size()) best = std::move(borders);
    }
    return best;
  }

  /// Whether the stretch has half of the usual step's names.
  bool resembles_a_step(int64_t from, int64_t to) const {
    std::set<NameId> shared;
    for (const Launched& work : between(all_, from, to)) {
      if (uses_of(work.name) > 0) shared.insert(work.name);
    }
    return 2 * shared.size() >= uses_.size();
  }

  /// Whether it is as long as a step, and is more than one name over and over.
  bool is_a_step(int64_t from, int64_t to) const {
    const Sequence rest = between(all_, from, to);
    return period_ > 1 && 10 * (to - from) >= 9 * period_ &&
           2 * std::ranges::count(rest, rest[rest.size() / 2].name, &Launched::name) <= to - from;
  }

 private:
  int64_t uses_of(NameId name) const {
    const int64_t* uses = uses_.find(name);
    return uses != nullptr ? *uses : 0;
  }

  Positions borders_around(Positions marks, int64_t from, int64_t to) const {
    // An autotuner's trial has fewer.
    constexpr int64_t fewest_operations = 4;
    if (marks.size() < 2) return {};
    const size_t middle = (marks.size() - 1) / 2;
    const int64_t period = marks[middle + 1] - marks[middle];
    // The first step may set things up, and the name may come once more to sum the steps up.
    while (marks.back() - marks.end()[-2] != period) marks.pop_back();
    if (period < fewest_operations || 16 * period < period_ ||
        2 * period * std::ssize(marks) < to - from)
      return {};
    const int64_t tail = repeated_from(all_.first(to), marks.back(), period);
    if (!computes(between(all_, marks.back() - period, marks.back()))) return {};
    Positions borders{from};
    for (const int64_t mark : marks) borders.push_back(mark + tail);
    return borders;
  }

  Sequence all_;
  int64_t period_;
  NameMap<int64_t> uses_;
};

/// The middle one of the steps that have the most common length.
Sequence usual_step(Sequence all, const Positions& borders) {
  std::map<int64_t, Positions> by_length;
  for (size_t at = 1; at < borders.size(); ++at)
    by_length[borders[at] - borders[at - 1]].push_back(borders[at - 1]);
  const auto& [length, starts] = *std::ranges::max_element(
      by_length, {}, [](const auto& each) { return each.first * std::ssize(each.second); });
  return all.subspan(starts[starts.size() / 2], length);
}

/// `at_end` says that what else lies between two borders comes before the usual step.
Positions with_other_steps(Sequence all, const Positions& borders, bool at_end) {
  const Sequence usual = usual_step(all, borders);
  const int64_t period = std::ssize(usual);
  const OtherSteps others(all, usual);
  const bool has_kernels = computes(usual);
  std::span<const int64_t> rest = borders;
  while (!others.resembles_a_step(rest[0], rest[1])) rest = rest.subspan(1);
  // Weights that are copied back one by one are no steps.
  while (has_kernels && !computes(between(all, rest.end()[-2], rest.back())))
    rest = rest.first(rest.size() - 1);
  Positions cuts{rest.front()};
  auto is_only_copies = [&, before = rest.front()](int64_t to) mutable {
    return !computes(between(all, std::exchange(before, to), to));
  };
  for (const int64_t to : rest.subspan(1)) {
    const int64_t from = cuts.back();
    // A few operations that happen to hold the anchor prepare for the next step.
    if ((has_kernels && is_only_copies(to)) || 20 * (to - from) < period) continue;
    const int64_t usual_from = at_end ? to - period : from;
    if (8 * (to - from) > 9 * period && are_alike(all.subspan(usual_from, period), usual)) {
      const int64_t other_from = at_end ? from : from + period;
      const int64_t other_to = at_end ? usual_from : to;
      Positions inner = others.loop_in(other_from, other_to);
      if (inner.empty() && others.is_a_step(other_from, other_to)) inner = {other_from, other_to};
      if (!inner.empty()) inner.back() = other_to;
      std::ranges::copy_if(inner, std::back_inserter(cuts),
                           [&](int64_t at) { return at > from && at < to; });
    }
    cuts.push_back(to);
  }
  const Positions after = others.loop_in(cuts.back(), std::ssize(all));
  if (!after.empty()) cuts.insert(cuts.end(), after.begin() + 1, after.end());
  return cuts;
}

}  // namespace

void cut_into_steps(Rhythm& rhythm, Sequence all, bool is_whole) {
  constexpr size_t max_series = 4096;
  Positions borders = anchors_in(all, rhythm);
  if (borders.size() < 2) return;
  const int64_t offset = is_whole && rhythm.stride == 1 ? offset_of_border(all, borders) : 0;
  const int64_t last_period = std::min(borders.back() - borders.end()[-2], rhythm.period);
  if (offset > 0) {
    borders.insert(borders.begin(), borders.front() - rhythm.period);
  } else {
    borders.push_back(borders.back() + last_period);
  }
  for (int64_t& border : borders) border = std::clamp<int64_t>(border + offset, 0, std::ssize(all));
  borders.erase(std::ranges::unique(borders).begin(), borders.end());
  if (borders.size() < 2) return;

  const Positions cuts = with_other_steps(all, borders, offset > 0);
  std::vector<Rhythm::Series> series;
  for (size_t at = 1; at < cuts.size(); ++at) {
    const int64_t operations = cuts[at] - cuts[at - 1];
    if (series.empty() || series.back().operations != operations)
      series.push_back({cuts[at - 1], operations});
    ++series.back().count;
  }
  if (series.size() <= max_series) rhythm.series = std::move(series);
}

}  // namespace gpuprofile::tool
