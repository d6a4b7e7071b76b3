// How far the hosts' clocks are apart, told from collectives, which end on all ranks together.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/cluster/runs.h"
#include "analysis/profile.h"

namespace gpuprofile::tool {

struct HostClock {
  std::string_view host;
  /// How far it is ahead of the first host's. Empty if that is not known.
  OptionalInt offset_ns;
  /// Half of the collectives agree with `offset_ns` at least this well.
  OptionalInt error_ns;
};

/// Each host of the run once. The first is that of the lowest rank, and has the offset 0.
std::vector<HostClock> clocks_of(const Run& run, const Profile& profile);

/// For each process, the time on its run's clock at which its own clock reads 0.
std::vector<Total> starts_on_one_clock(const Profile& profile);

}  // namespace gpuprofile::tool
