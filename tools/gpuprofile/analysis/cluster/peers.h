// Ranks that run the same kernels, such as the copies of one stage of a pipeline.
#pragma once

#include <vector>

#include "analysis/cluster/rank_work.h"
#include "analysis/cluster/runs.h"

namespace gpuprofile::tool {

struct Peer {
  const ProcessSummary* summary = nullptr;
  /// It sends point to point, as the stages of a pipeline do.
  bool is_stage = false;
  /// The kernels on which it can be compared with its group. None of them communicates.
  std::vector<const KernelUse*> kernels;
};

using Peers = std::vector<Peer>;

/// Groups of two or more. A rank that is like no other is in none.
std::vector<Peers> peers_in(const Run& run, const RankWork& work);

}  // namespace gpuprofile::tool
