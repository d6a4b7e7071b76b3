// The ranks whose own kernels are slow. Waiting inside a collective never counts against a rank.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/cluster/rank_work.h"
#include "analysis/cluster/runs.h"

namespace gpuprofile::tool {

/// Fewer say nothing about how much launches vary.
inline constexpr double least_launches = 5;
/// The standard deviation of a normal distribution, in median deviations.
inline constexpr double sigma_per_deviation = 1.4826;

/// Whether one of that many ranks is slower than healthy ones are, whose times have that spread.
bool stands_out(double slowdown, double sigma, size_t ranks);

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
