// Whom the ranks of a job that hangs are waiting for, and where ranks disagree on a call.
#pragma once

#include <functional>

#include "analysis/collectives/standings.h"
#include "analysis/unfinished_work.h"

namespace gpuprofile::tool {

/// Ranks that do not make the same call.
struct Mismatch {
  /// What most of them do, and who does.
  std::vector<Visit> most;
  /// The first of the others. If its meeting differs, each waits for the other.
  Visit odd;
};

/// Empty if the visits, which are to one meeting, agree.
std::optional<Mismatch> mismatch_among(std::span<const Visit> visits);

/// A rank that waits in no collective, and has not come to one in which others do.
struct NoShow {
  ProcessId process{};
  std::vector<Visit> waiters;
  /// How many more wait for those, or for it in other meetings.
  size_t held_up = 0;
};

struct Hangs {
  std::vector<Mismatch> mismatches;
  std::vector<NoShow> no_shows;
  /// The logs show exactly where a rank waits, so there is no call for a guess.
  bool are_known = false;
};

/// `stuck_in` gives a process's launches that have not ended.
Hangs hangs_among(std::span<const ProcessSummary* const> processes, const Standings& standings,
                  const std::function<std::vector<Stuck>(ProcessId)>& stuck_in);

}  // namespace gpuprofile::tool
