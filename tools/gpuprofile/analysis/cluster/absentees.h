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

/// By rank.
std::vector<Absentee> absentees_in(const Run& run, const Profile& profile);

}  // namespace gpuprofile::tool
