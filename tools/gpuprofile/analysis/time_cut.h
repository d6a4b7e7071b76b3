// Which records lie in a chosen part of each process's run.
#pragma once

#include <set>
#include <string>

#include "analysis/profile.h"
#include "model/by_name.h"
#include "model/period.h"

namespace gpuprofile::tool {

/// A launch belongs to the period in which it starts, so that adjoining cuts add up to the whole. A
/// range, call, host sample or summary is kept wherever it reaches, and what has no time of its own
/// always is.
class TimeCut {
 public:
  /// A process that is given no period is kept whole.
  void set(const Profile& whole, ProcessId process, const Period& period);
  /// Null if the process is kept whole.
  const Period* period_of(std::string_view proc) const;
  bool keeps(std::string_view proc, const Record& record);

  /// Launches left out only because their log does not say when they started.
  int64_t unplaced() const { return unplaced_; }
  /// Launches of the summaries that were kept although they reach outside their period.
  Total straddling() const { return straddling_; }

 private:
  struct Part {
    Period period;
    /// The launches that never ended. The line which says that another did end may be cut.
    std::set<OptionalInt> stuck;
  };

  bool keeps_start(const Period& period, OptionalInt start_ns);
  bool keeps_summary(const Period& period, const Summary& summary);

  ByName<Part> parts_;
  int64_t unplaced_ = 0;
  Total straddling_ = 0;
};

/// What --from, --to and --steps ask for.
struct Choice {
  /// Since the first process of the run started CUDA.
  OptionalInt from_ns;
  OptionalInt to_ns;
  /// By the steps' numbers, up to but not including the second.
  std::optional<std::pair<int64_t, int64_t>> steps;

  bool cuts() const { return from_ns || to_ns || steps; }
};

/// Empty if steps are asked for, and no process has any of them. `whole` has kept all its steps.
std::optional<TimeCut> cut_for(const Choice& choice, const Profile& whole);

}  // namespace gpuprofile::tool
