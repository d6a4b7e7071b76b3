// A launch of a kernel that counting is to decide on.
#pragma once

#include <optional>

#include "capture/sources/counters/chooser.h"

namespace gpuprofile::capture {

/// The nodes of a graph share their launch's correlation id.
struct LaunchKey {
  uint32_t correlation = 0;
  /// As in an Activity.
  uint64_t node = 0;

  auto operator<=>(const LaunchKey&) const = default;
};

struct Candidate {
  const KnownKernel* kernel = nullptr;
  cupti::LaunchRequest request;
  LaunchKey key;
  Chooser::Sighting sighting;
  /// The sighting is that of PC sampling, rather than that of counters.
  bool for_source = false;
};

/// Why a launch is not counted. Empty if it can be.
using Refusal = std::optional<Uncounted>;
/// A refusal that needs no word, as the launch was not chosen after all.
inline constexpr Uncounted not_chosen = Uncounted::none;

}  // namespace gpuprofile::capture
