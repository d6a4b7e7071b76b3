// Where one process's GPU time went: compute + communication - overlap + idle is its span.
#pragma once

#include <optional>

#include "analysis/profile.h"

namespace gpuprofile::tool {

struct RankTime {
  Total compute_ns = 0;
  Total communication_ns = 0;
  /// Empty where summaries hide it.
  std::optional<Total> overlap_ns;
  Total idle_ns = 0;
};

/// How far from its epoch a log accounts for its process's work. A process that is killed takes
/// with it the summary that it had not yet written, and that time was not idle but is unknown.
/// Empty if it was cut off before its first summary was due.
OptionalInt measured_until_ns(const ProcessSummary& summary, const Work& work);

/// False if it launched kernels and none has a start, as in some of the old profiler's logs, or
/// if it was cut off before its first summary.
bool has_timeline(const Profile& profile, ProcessId process);
RankTime rank_time_of(const Profile& profile, ProcessId process);

}  // namespace gpuprofile::tool
