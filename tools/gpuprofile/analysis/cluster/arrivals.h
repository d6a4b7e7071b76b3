// Which ranks come late to their collectives through their own doing. A rank that only passes
// another's lateness on has spent that time waiting, and so is not among them.
#pragma once

#include <vector>

#include "analysis/cluster/runs.h"
#include "analysis/profile.h"

namespace gpuprofile::tool {

struct Arrival {
  const ProcessSummary* summary = nullptr;
  /// The median rank of its stage, and how many it was compared with.
  const ProcessSummary* usual = nullptr;
  size_t others = 0;
  /// How much less than the others it waited, because it spent that time outside communication.
  Total late_ns = 0;
  /// Beside the time that the others spend there.
  double slowdown = 0;
  /// That is large, and beyond chance.
  bool is_late = false;
  /// How much more its GPU computed than the usual rank's. The rest it sat idle.
  Total more_compute_ns = 0;
};

/// Of each rank that communicates and can be compared.
std::vector<Arrival> arrivals_in(const Run& run, const Profile& profile);

}  // namespace gpuprofile::tool
