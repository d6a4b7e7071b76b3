// How long a process's steps took: the first, the usual, and the slow.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "analysis/timeline/phases.h"
#include "analysis/timeline/rhythm.h"
#include "analysis/timeline/step_kinds.h"

namespace gpuprofile::tool {

/// On the GPU, from the end of the step before to the end of its own last work. So it includes the
/// wait for its input. Time in which tracing was off is left out.
struct Step {
  /// From its range's name, or else counted from 0.
  int64_t number = 0;
  Total start_ns = 0;
  Total end_ns = 0;
  Total time_ns = 0;
  ByCause idle;
  int64_t operations = 0;
  /// The least that its kernels can have taken, whatever ran beside them.
  Total kernels_ns = 0;
  /// Newly compiled code was loaded in it.
  bool loads_module = false;
  /// Its place in `Steps::kinds`.
  size_t kind = 0;
  /// The launch and the start of its first operation.
  std::pair<int64_t, int64_t> first;
  /// The start of its first work after the step before.
  std::optional<Moment> begins;

  Total busy_ns() const { return time_ns - idle.total(); }
};

struct SlowStep : Step {
  /// The kernel or copy that gained the most time over the typical step, and how much.
  std::optional<NameId> grown;
  Total grown_ns = 0;
};

/// Steps that spend their time in the same kernels.
struct StepKind {
  int64_t count = 0;
  /// The median by time.
  Step typical;
  /// The kernel or copy that takes the most of that step.
  std::optional<NameId> largest;
};

struct StepSpan : Step {
  bool is_warm_up = false;

  /// Without the wait for its input, which a cut that begins at this step leaves out.
  Total own_start_ns() const { return begins ? begins->time_ns : start_ns; }
};

struct Steps {
  /// Of each kind of slow step.
  static constexpr size_t max_listed = 100;

  int32_t device = 0;
  /// One of these marks the steps.
  std::optional<RangeId> range;
  std::optional<NameId> begins_with;
  /// Steps overlap so far that each is timed by its own kernels.
  bool side_by_side = false;
  int64_t count = 0;
  /// The other figures are of this many, from the first.
  int64_t measured = 0;
  /// The most numerous first.
  std::vector<StepKind> kinds;
  Total min_ns = 0;
  Total max_ns = 0;
  /// The slow steps before the loop settles, in order.
  std::vector<SlowStep> warm_up;
  int64_t warm_up_count = 0;
  /// The other slow steps, slowest first.
  std::vector<SlowStep> outliers;
  int64_t outlier_count = 0;

  /// From the first step after the warm-up to the end of the last. Empty if those are too few.
  std::optional<std::array<Moment, 2>> steady;
  std::optional<Phases> phases;
  /// When the host began some evenly spaced steps of that stretch, and how many steps apart.
  std::vector<int64_t> milestones_ns;
  int64_t milestone_steps = 1;
  /// Of each measured step, if they were asked for.
  std::vector<StepSpan> spans;

  const Step& typical() const { return kinds.front().typical; }
  int64_t steady_count() const { return count - warm_up_count; }
};

/// Takes one device's work in the order of its launch, each with the gap before its start.
class StepWalk {
 public:
  static constexpr size_t max_measured = 50'000;
  static constexpr size_t max_parts = 500'000;

  /// With no rhythm, the work already carries its steps: those of `range`, or those that were
  /// `given` for a part of a run.
  StepWalk(std::optional<RangeId> range, std::optional<Rhythm> rhythm,
           std::span<const StepSpan> given)
      : result_{.range = range}, rhythm_(std::move(rhythm)), given_(given) {}

  /// A gap of length 0 is none.
  void add(const Event& work, const Gap& gap);
  std::optional<Steps> finish(bool with_spans);

 private:
  struct Part {
    NameId name;
    int64_t ns;
  };

  size_t least_steps() const { return given_.empty() ? fewest_steps : 1; }
  int64_t step_of(const Event& work);
  void add_to_last(const Event& work, const Moment& start);
  void add_gap(const Gap& gap);
  void close_step();
  void time_if_side_by_side();
  /// Empty if they were not kept.
  std::span<const Part> parts_of(size_t step) const;
  SlowStep compared(size_t step, size_t typical) const;
  /// Returns the steps of each kind.
  std::vector<std::vector<size_t>> number_kinds();
  void mark_steady(size_t first);

  Steps result_;
  std::optional<Rhythm> rhythm_;
  std::span<const StepSpan> given_;
  size_t given_warm_up_ = 0;
  int64_t position_ = 0;
  int64_t anchors_ = 0;
  size_t series_ = 0;
  /// The end of all steps.
  Moment end_{Event::never};
  StepKinds kinds_;
  /// The first operation of each measured step.
  std::vector<NameId> first_names_;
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
