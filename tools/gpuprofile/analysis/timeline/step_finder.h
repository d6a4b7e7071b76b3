// Finds the unit that a process repeats: a range, or else a run of kernels.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/timeline/event.h"

namespace gpuprofile::tool {

inline constexpr int64_t fewest_steps = 3;

/// How a process used one range.
struct RangeUse {
  int64_t count = 0;
  Total open_ns = 0;
  int64_t first_start_ns = std::numeric_limits<int64_t>::max();
  Total last_end_ns = Event::never;

  void add(const Event& range);
};

/// Whether a range could be the step, and so is worth a RangeUse.
bool may_be_step(const Range& range);
std::optional<RangeId> choose_step_range(const std::map<RangeId, RangeUse>& uses,
                                         const RangeTree& tree);

/// A step begins with a launch of `anchor`.
struct Rhythm {
  NameId anchor{};
  /// How many operations a step usually has.
  int64_t period = 0;
  /// Positions among the operations: where the first step begins, and where the last does.
  int64_t first = 0;
  int64_t last = 0;
  /// How often a step launches the anchor.
  int64_t stride = 1;
};

/// Looks for names that come round once in every so many operations, or else for an exact cycle.
class RhythmFinder {
 public:
  /// In the order of launch.
  void add(NameId name);
  std::optional<Rhythm> rhythm() const;

 private:
  struct Beat {
    int64_t last = -1;
    /// The distance between launches that is in the majority, if one is, by Boyer and Moore's vote.
    int64_t period = 0;
    int64_t lead = 0;
    /// How often that distance has been seen, and from where.
    int64_t repeats = 0;
    int64_t first = 0;
  };

  static constexpr size_t max_kept = size_t{1} << 18;

  std::optional<Rhythm> by_vote() const;
  std::optional<Rhythm> exact_cycle() const;
  bool mostly_repeats_after(int64_t period) const;

  NameMap<Beat> beats_;
  /// The first operations.
  std::vector<NameId> kept_;
  int64_t position_ = 0;
};

}  // namespace gpuprofile::tool
