// How long a process's steps took: the first, the usual, and the slow.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "analysis/timeline/step_finder.h"

namespace gpuprofile::tool {

/// On the GPU, from the end of the step before to the end of its own last work. So it includes the
/// wait for its input. Time in which tracing was off is left out.
struct Step {
  /// From its range's name, or else counted from 0.
  int64_t number = 0;
  Total start_ns = 0;
  Total time_ns = 0;
  ByCause idle;
  int64_t operations = 0;
  /// The least that its kernels can have taken, whatever ran beside them.
  Total kernels_ns = 0;

  Total busy_ns() const { return time_ns - idle.total(); }
};

struct SlowStep : Step {
  /// The kernel or copy that gained the most time over the typical step, and how much.
  std::optional<NameId> grown;
  Total grown_ns = 0;
};

struct Steps {
  /// Of each kind of slow step.
  static constexpr size_t max_listed = 100;

  int32_t device = 0;
  /// One of these marks the steps.
  std::optional<RangeId> range;
  std::optional<NameId> anchor;
  /// How often a step launches the anchor.
  int64_t stride = 1;
  /// Steps overlap so far that each is timed by its own kernels.
  bool side_by_side = false;
  int64_t count = 0;
  /// The other figures are of this many, from the first.
  int64_t measured = 0;
  /// The median by time.
  Step typical;
  Total min_ns = 0;
  Total max_ns = 0;
  /// The slow steps before the first that is not, in order.
  std::vector<SlowStep> warm_up;
  int64_t warm_up_count = 0;
  /// The other slow steps, slowest first.
  std::vector<SlowStep> outliers;
  int64_t outlier_count = 0;
};

/// Takes one device's work in the order of its launch, each with the gap before its start.
class StepWalk {
 public:
  static constexpr size_t max_measured = 50'000;
  static constexpr size_t max_parts = 500'000;

  /// With no rhythm, the work already carries the steps of `range`.
  StepWalk(std::optional<RangeId> range, std::optional<Rhythm> rhythm)
      : result_{.range = range}, rhythm_(rhythm) {}

  /// A gap of length 0 is none.
  void add(const Event& work, const Gap& gap);
  std::optional<Steps> finish();

 private:
  struct Part {
    NameId name;
    int64_t ns;
  };

  int64_t step_of(const Event& work);
  void add_to_last(const Event& work);
  void add_gap(const Gap& gap);
  void close_step();
  void time_if_side_by_side();
  /// Empty if they were not kept.
  std::span<const Part> parts_of(size_t step) const;
  SlowStep compared(size_t step, size_t typical) const;

  Steps result_;
  std::optional<Rhythm> rhythm_;
  int64_t position_ = 0;
  int64_t anchors_ = 0;
  int64_t current_ = Event::none;
  /// The end of the measured steps.
  Total covered_until_ns_ = Event::never;
  /// Of the current step.
  struct Kernels {
    Total sum_ns = 0;
    Total from_ns = std::numeric_limits<int64_t>::max();
    Total to_ns = Event::never;
  } kernels_;
  std::vector<Step> steps_;
  /// The time of each name in the current step, and in those before it.
  NameMap<Total> by_name_;
  std::vector<Part> parts_;
  std::vector<size_t> part_ends_;
};

}  // namespace gpuprofile::tool
