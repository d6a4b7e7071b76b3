// Shares each of a gap's causes out among the calls and host samples that make it up.
#pragma once

#include <map>
#include <optional>

#include "analysis/timeline/gap_finder.h"
#include "model/origin_times.h"

namespace gpuprofile::tool {

/// Takes one device's events in the order of their start, each after the GapFinder.
class GapSharer {
 public:
  /// Fills in the `shares` of the gap before work, if there is one.
  void add(const Event& event, Gap& gap);

  /// The end of the work so far. Empty if there has been none.
  std::optional<Total> idle_from_ns() const { return idle_from_ns_; }
  /// The host samples since then.
  OriginTimes last_samples();

 private:
  /// One thread's calls of one kind, or its host samples.
  struct Trail {
    /// It may still be under way.
    Event latest;
    /// Those before it, in the gap that began at `since_ns`.
    OriginTimes earlier;
    std::optional<Total> since_ns;
  };

  void add_to_trail(Cause cause, const Event& event);
  void share(Cause cause, Gap& gap);
  /// What the thread that launches `next` did since the GPU fell idle, or else what others did.
  OriginTimes times_before(const Event& next, Cause cause);
  OriginTimes times_before(const Event& next, const Trail& trail) const;

  /// By their cause and thread.
  std::map<std::pair<Cause, uint32_t>, Trail> trails_;
  std::optional<Total> idle_from_ns_;
  /// That which launched the work that ended last.
  uint32_t last_thread_ = 0;
};

}  // namespace gpuprofile::tool
