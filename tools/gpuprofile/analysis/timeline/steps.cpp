#include "analysis/timeline/steps.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "analysis/median.h"
#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

/// The usual time of some steps, and that beyond which one is slow: a quarter over the median, and
/// well outside the usual scatter.
struct Pace {
  size_t typical = 0;
  Total limit_ns = 0;
};

Pace pace_of(std::span<const Step> steps, std::vector<size_t> chosen) {
  constexpr int deviations = 6;
  std::ranges::sort(chosen, {}, [&](size_t i) { return std::pair(-steps[i].time_ns, i); });
  const size_t typical = chosen[chosen.size() / 2];
  const Total median_ns = steps[typical].time_ns;
  std::vector<Total> times_ns(chosen.size());
  std::ranges::transform(chosen, times_ns.begin(), [&](size_t i) { return steps[i].time_ns; });
  return {typical,
          median_ns + std::max(median_ns / 4, deviations * deviation_of(times_ns, median_ns))};
}

/// The loop has settled at the first few steps in a row that are not slow. One or two quick ones
/// may come before, as when a check precedes training. If slow steps keep coming, it is the first
/// that is not.
size_t first_settled(size_t from, size_t steps, auto&& is_slow) {
  constexpr int most_tries = 3;
  const auto next = [&](size_t at, bool slow) {
    while (at < steps && is_slow(at) != slow) ++at;
    return at;
  };
  const size_t first = next(from, false);
  size_t quick = first;
  for (int tries = 0; tries < most_tries; ++tries) {
    const size_t slow = next(quick, true);
    if (slow >= quick + fewest_steps) return quick;
    quick = next(slow, false);
  }
  return first;
}

/// An autotuner's trials can launch the loop's own kernels, and so pass for its first steps. They
/// load code every few steps. 0 if that never stops, as when each step compiles.
size_t first_after_tuning(std::span<const Step> steps) {
  constexpr size_t fewest_clean = 10;
  size_t first = 0;
  for (size_t at = 0; at < steps.size(); ++at) {
    if (steps[at].loads_module) first = at + 1;
    if (at + 1 - first == fewest_clean) return first;
  }
  return 0;
}

}  // namespace

int64_t StepWalk::step_of(const Event& work) {
  if (!rhythm_) return work.step;
  const int64_t position = position_++;
  if (const std::vector<Rhythm::Series>& all = rhythm_->series; !all.empty()) {
    if (position < all.front().from || series_ == all.size()) return Event::none;
    const Rhythm::Series& series = all[series_];
    const int64_t within = position - series.from;
    if (within + 1 == series.operations * series.count) ++series_;
    return within % series.operations == 0 ? current_ + 1 : current_;
  }
  if (position < rhythm_->first || position >= rhythm_->last + rhythm_->period) return Event::none;
  const bool begins = work.name == rhythm_->anchor && anchors_++ % rhythm_->stride == 0;
  return begins ? current_ + 1 : current_;
}

void StepWalk::add(const Event& work, const Gap& gap) {
  const int64_t step = step_of(work);
  if (step > current_) {
    close_step();
    // What comes before the first step is the program's start, not that step's wait for input.
    if (current_ == Event::none) covered_until_ns_ = work.start_ns;
    current_ = step;
    result_.device = work.device;
    if (std::cmp_less(result_.count++, max_measured)) {
      steps_.push_back({.number = work.number != Event::none ? work.number : step,
                        .start_ns = covered_until_ns_,
                        .first = {work.asked_ns(), work.start_ns}});
      if (!given_.empty() && given_[step].is_warm_up) ++given_warm_up_;
      first_names_.push_back(work.name);
    }
  }
  if (step != Event::none && work.end_ns() > end_.time_ns) {
    end_ = {saturated(work.end_ns()), saturated(Total{gap.end.busy_ns} + work.length_ns),
            saturated(Total{gap.end.traced_ns} + work.length_ns)};
  }
  if (step != Event::none && std::cmp_less_equal(result_.count, max_measured))
    add_to_last(work, gap.end);
  if (gap.length_ns > 0 && gap.start_ns < covered_until_ns_) add_gap(gap);
}

void StepWalk::add_to_last(const Event& work, const Moment& start) {
  Step& step = steps_.back();
  if (work.start_ns >= step.start_ns && (!step.begins || work.start_ns < step.begins->time_ns))
    step.begins = start;
  step.time_ns += std::max<Total>(work.end_ns() - covered_until_ns_, 0);
  covered_until_ns_ = std::max(covered_until_ns_, work.end_ns());
  step.end_ns = covered_until_ns_;
  ++step.operations;
  by_name_[work.name] += work.length_ns;
  if (!work.computes()) return;
  kernels_ = {kernels_.sum_ns + work.length_ns, std::min<Total>(kernels_.from_ns, work.start_ns),
              std::max(kernels_.to_ns, work.end_ns())};
  step.kernels_ns = std::min(kernels_.sum_ns, kernels_.to_ns - kernels_.from_ns);
}

// Work that ran ahead may end a gap in the time of an earlier step.
void StepWalk::add_gap(const Gap& gap) {
  const auto later = gap.start_ns >= steps_.back().start_ns
                         ? steps_.end()
                         : std::ranges::upper_bound(steps_, gap.start_ns, {}, &Step::start_ns);
  if (later == steps_.begin()) return;
  Step& step = *std::prev(later);
  step.idle += gap.causes;
  step.loads_module |= gap.loaded == Loaded::module;
  if (gap.untraced_ns == 0) return;
  step.idle[Cause::unknown] -= gap.untraced_ns;
  step.time_ns -= gap.untraced_ns;
  if (step.start_ns == gap.start_ns) step.start_ns += gap.untraced_ns;
}

void StepWalk::close_step() {
  if (by_name_.size() > 0) steps_.back().kind = kinds_.kind_of(by_name_);
  if (part_ends_.size() + 1 == steps_.size() && parts_.size() < max_parts) {
    for (const auto& [name, ns] : by_name_) {
      if (ns > 0) parts_.push_back({name, saturated(ns)});
    }
    part_ends_.push_back(parts_.size());
  }
  by_name_.clear();
  kernels_ = {};
}

// Steps on streams of their own end at nearly the same time, which says nothing of their length.
void StepWalk::time_if_side_by_side() {
  const auto overlaps = [](const Step& step) { return 3 * step.time_ns < 2 * step.kernels_ns; };
  result_.side_by_side = 4 * std::ranges::count_if(steps_, overlaps) > std::ssize(steps_);
  if (!result_.side_by_side) return;
  for (Step& step : steps_) {
    const Total hidden_ns = std::max<Total>(step.kernels_ns - step.time_ns, 0);
    step.start_ns -= hidden_ns;
    step.time_ns += hidden_ns;
  }
}

std::span<const StepWalk::Part> StepWalk::parts_of(size_t step) const {
  if (step >= part_ends_.size()) return {};
  return std::span(parts_).first(part_ends_[step]).subspan(step == 0 ? 0 : part_ends_[step - 1]);
}

SlowStep StepWalk::compared(size_t step, size_t typical) const {
  SlowStep slow{steps_[step]};
  NameMap<Total> usual_ns;
  for (const Part& part : parts_of(typical)) usual_ns[part.name] = part.ns;
  if (usual_ns.size() == 0) return slow;
  for (const Part& part : parts_of(step)) {
    const Total grown_ns = part.ns - usual_ns[part.name];
    if (grown_ns <= 0 || std::tie(grown_ns, part.name) < std::tie(slow.grown_ns, slow.grown))
      continue;
    slow.grown = part.name;
    slow.grown_ns = grown_ns;
  }
  return slow;
}

// A step that is like no other is an odd one of the usual kind.
std::vector<std::vector<size_t>> StepWalk::number_kinds() {
  std::vector<std::vector<size_t>> members(StepKinds::max_kinds + 1);
  for (size_t at = 0; at < steps_.size(); ++at) members[steps_[at].kind].push_back(at);
  std::vector<size_t> odd = std::exchange(members.back(), {});
  std::ranges::stable_sort(members, std::greater(), &std::vector<size_t>::size);
  for (; members.size() > 1 && members.back().size() < 2; members.pop_back())
    std::ranges::copy(members.back(), std::back_inserter(odd));
  std::ranges::copy(odd, std::back_inserter(members.front()));
  std::ranges::sort(members.front());
  for (size_t kind = 0; kind < members.size(); ++kind) {
    for (const size_t at : members[kind]) steps_[at].kind = kind;
  }
  return members;
}

void StepWalk::mark_steady(size_t first) {
  constexpr size_t most_milestones = 32;
  const std::span steady = std::span(steps_).subspan(first);
  const auto begun =
      std::ranges::find_if(steady, [](const Step& step) { return bool{step.begins}; });
  if (steady.size() < least_steps() || begun == steady.end()) return;
  result_.steady = {*begun->begins, end_};
  const size_t apart = (steady.size() / most_milestones) + 1;
  result_.milestone_steps = static_cast<int64_t>(apart);
  for (size_t at = 0; at < steady.size(); at += apart)
    result_.milestones_ns.push_back(steady[at].first.first);
}

std::optional<Steps> StepWalk::finish(bool with_spans) {
  close_step();
  if (std::cmp_less(result_.count, least_steps())) return std::nullopt;
  const auto uncut = std::ranges::find(given_, steps_.front().first, &StepSpan::first);
  if (uncut != given_.end() && uncut->end_ns == steps_.front().end_ns) {
    steps_.front().start_ns = uncut->start_ns;
    steps_.front().time_ns = uncut->time_ns;
    steps_.front().idle = uncut->idle;
  }
  time_if_side_by_side();
  std::vector<Pace> paces;
  std::vector<Pace> late_paces;
  for (const std::vector<size_t>& members : number_kinds()) {
    const size_t typical = paces.emplace_back(pace_of(steps_, members)).typical;
    late_paces.push_back(
        pace_of(steps_, {members.begin() + (std::ssize(members) / 2), members.end()}));
    StepKind& kind = result_.kinds.emplace_back(std::ssize(members), steps_[typical]);
    if (const std::span parts = parts_of(typical); !parts.empty())
      kind.largest = std::ranges::max(parts, {}, [](const Part& part) {
                       return std::pair(part.ns, part.name);
                     }).name;
  }
  if (!result_.range) result_.begins_with = first_names_[paces.front().typical];
  result_.measured = std::ssize(steps_);
  const auto [quickest, slowest] = std::ranges::minmax_element(steps_, {}, &Step::time_ns);
  result_.min_ns = quickest->time_ns;
  result_.max_ns = slowest->time_ns;

  const auto is_slow = [&](size_t at) {
    return steps_[at].time_ns > paces[steps_[at].kind].limit_ns;
  };
  // Half of the steps may be warming up, as when the first of two requests builds plans.
  const auto is_warming_up = [&](size_t at) {
    const Pace& late = late_paces[steps_[at].kind];
    const Step& usual = steps_[late.typical];
    return is_slow(at) || (steps_[at].time_ns > late.limit_ns &&
                           4 * (steps_[at].idle.total() - usual.idle.total()) > usual.time_ns);
  };
  const size_t warm = given_.empty()
                          ? first_settled(first_after_tuning(steps_), steps_.size(), is_warming_up)
                          : given_warm_up_;
  for (size_t at = 0; at < std::min(warm, Steps::max_listed); ++at)
    result_.warm_up.push_back(compared(at, late_paces[steps_[at].kind].typical));
  result_.warm_up_count = static_cast<int64_t>(warm);

  std::vector<size_t> slow;
  std::ranges::copy_if(std::views::iota(warm, steps_.size()), std::back_inserter(slow), is_slow);
  std::ranges::sort(slow, {}, [&](size_t i) { return std::pair(-steps_[i].time_ns, i); });
  result_.outlier_count = std::ssize(slow);
  for (const size_t at : slow | std::views::take(Steps::max_listed))
    result_.outliers.push_back(compared(at, paces[steps_[at].kind].typical));

  mark_steady(warm);
  for (size_t at = 0; with_spans && at < steps_.size(); ++at)
    result_.spans.push_back({steps_[at], at < warm});
  return result_;
}

}  // namespace gpuprofile::tool
