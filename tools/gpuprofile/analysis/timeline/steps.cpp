#include "analysis/timeline/steps.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "analysis/median.h"
#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

/// Beyond this a step is slow: a quarter over the median, and well outside the usual scatter.
Total slow_above(const std::vector<Step>& steps, Total median_ns) {
  constexpr int deviations = 6;
  std::vector<Total> times_ns(steps.size());
  std::ranges::transform(steps, times_ns.begin(), &Step::time_ns);
  return median_ns + std::max(median_ns / 4, deviations * deviation_of(times_ns, median_ns));
}

}  // namespace

int64_t StepWalk::step_of(const Event& work) {
  if (!rhythm_) return work.step;
  const int64_t position = position_++;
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
                        .start_ns = covered_until_ns_});
    }
  }
  if (step != Event::none && std::cmp_less_equal(result_.count, max_measured)) add_to_last(work);
  if (gap.length_ns > 0 && gap.start_ns < covered_until_ns_) add_gap(gap);
}

void StepWalk::add_to_last(const Event& work) {
  Step& step = steps_.back();
  step.time_ns += std::max<Total>(work.end_ns() - covered_until_ns_, 0);
  covered_until_ns_ = std::max(covered_until_ns_, work.end_ns());
  ++step.operations;
  if (parts_.size() < max_parts) by_name_[work.name] += work.length_ns;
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
  if (gap.untraced_ns == 0) return;
  step.idle[Cause::unknown] -= gap.untraced_ns;
  step.time_ns -= gap.untraced_ns;
  if (step.start_ns == gap.start_ns) step.start_ns += gap.untraced_ns;
}

void StepWalk::close_step() {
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

std::optional<Steps> StepWalk::finish() {
  close_step();
  if (result_.count < fewest_steps) return std::nullopt;
  time_if_side_by_side();
  std::vector<size_t> by_time(steps_.size());
  std::iota(by_time.begin(), by_time.end(), 0);
  std::ranges::sort(by_time, {}, [&](size_t i) { return std::pair(-steps_[i].time_ns, i); });
  const size_t typical = by_time[by_time.size() / 2];

  if (rhythm_) {
    result_.anchor = rhythm_->anchor;
    result_.stride = rhythm_->stride;
  }
  result_.measured = std::ssize(steps_);
  result_.typical = steps_[typical];
  result_.min_ns = steps_[by_time.back()].time_ns;
  result_.max_ns = steps_[by_time.front()].time_ns;

  const Total limit_ns = slow_above(steps_, result_.typical.time_ns);
  size_t warm = 0;
  for (; steps_[warm].time_ns > limit_ns; ++warm) {
    if (warm < Steps::max_listed) result_.warm_up.push_back(compared(warm, typical));
  }
  result_.warm_up_count = static_cast<int64_t>(warm);
  for (const size_t step : by_time) {
    if (step < warm || steps_[step].time_ns <= limit_ns) continue;
    if (std::cmp_less(result_.outlier_count++, Steps::max_listed))
      result_.outliers.push_back(compared(step, typical));
  }
  return result_;
}

}  // namespace gpuprofile::tool
