// Which work of one run is which of another.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/timing.h"
#include "analysis/counter_totals.h"

namespace gpuprofile::tool {

class Profile;
struct KernelSummary;

/// Two kernels that the user says do the same work.
struct Pairing {
  const KernelSummary* before = nullptr;
  const KernelSummary* after = nullptr;
};

/// What one run did of a kernel, a kind of copy or a graph. Its count is 0 if it did none.
struct RunPart {
  int64_t count = 0;
  Launches timed;
  /// Empty if several kernels were pooled.
  std::vector<CombinedCounter> counters;
};

struct Match {
  /// A memset counts as a copy.
  OperationKind kind{};
  std::string name;
  /// The name, if there is none or several kernels were pooled.
  std::string signature;
  /// For a pairing: its name in the old run.
  std::string old_name;
  RunPart before;
  RunPart after;
};

/// First the pairings, then by symbol where both runs have it. The rest are pooled by name, which
/// pairs a kernel whose parameters changed, and those of a log that has no symbols.
std::vector<Match> matches_of(const Profile& before, const Profile& after,
                              std::span<const Pairing> pairings);

}  // namespace gpuprofile::tool
