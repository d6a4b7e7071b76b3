// Finds the range that a process puts around each of its steps.
#pragma once

#include <map>
#include <optional>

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

}  // namespace gpuprofile::tool
