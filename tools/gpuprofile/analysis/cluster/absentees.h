// The ranks that others wait for, in a collective that does not end.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/cluster/runs.h"
#include "analysis/profile.h"

namespace gpuprofile::tool {

struct Absentee {
  const ProcessSummary* summary = nullptr;
  std::string_view collective;
  /// How many ranks are stuck in it.
  size_t waiters = 0;
  /// No rank is outside a collective, and this one is in another than most.
  bool all_wait = false;
};

/// From the collectives that the logs identify.
Hangs hangs_in(const Run& run, const Profile& profile);
/// By rank, from the kernels' names and counts alone. Empty if `hangs` has the answer.
std::vector<Absentee> guessed_absentees_in(const Run& run, const Profile& profile,
                                           const Hangs& hangs);

}  // namespace gpuprofile::tool
