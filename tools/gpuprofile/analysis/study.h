// A run as a whole, and its steady loop alone, which a report leads with.
#pragma once

#include <memory>

#include "analysis/profile.h"
#include "analysis/time_cut.h"

namespace gpuprofile::tool {

/// Each phase summed over the processes that have phases.
struct PhaseTotals {
  Usage start;
  Usage steady;
  Usage end;
};

PhaseTotals phase_totals_of(const Profile& profile);

struct Study {
  Profile whole;
  /// Null unless `steady_cut` has been read.
  std::unique_ptr<Profile> steady;

  /// What to read into `steady`. Empty if there is no loop to lead with, or little else.
  std::optional<TimeCut> steady_cut() const;
  /// `steady`, or else `whole` if that is nearly all loop, or else null.
  const Profile* loop() const;
  const Profile& lead() const { return steady ? *steady : whole; }
};

}  // namespace gpuprofile::tool
