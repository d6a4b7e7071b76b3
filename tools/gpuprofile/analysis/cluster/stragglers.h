// The ranks whose own kernels are slow. Waiting inside a collective never counts against a rank.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/cluster/rank_work.h"
#include "analysis/cluster/runs.h"

namespace gpuprofile::tool {

struct Straggler {
  const ProcessSummary* summary = nullptr;
  /// 0.1 if its kernels take 10% longer than its peers'.
  double slowdown = 0;
  Total excess_ns = 0;
  /// The one in which it lost most.
  std::string_view kernel;
  /// How many others it was compared with.
  size_t peers = 0;
};

/// The slowest first.
std::vector<Straggler> stragglers_in(const Run& run, const RankWork& work);

}  // namespace gpuprofile::tool
