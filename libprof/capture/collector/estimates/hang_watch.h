// Under launch sampling, names the work that has not ended.
#pragma once

#include <string>
#include <vector>

#include "capture/collector/estimates/lanes.h"
#include "capture/collector/lines/launch_lines.h"

namespace gpuprofile::capture {

/// Used by the collector alone. Most launches have no bracket, so it can often only name one at or
/// behind the culprit.
class HangWatch {
 public:
  HangWatch(const Lanes& lanes, LaunchLines& lines) : lanes_(lanes), lines_(lines) {}

  void saw(const Sighting& launch);
  /// `unfinished_ns` is when the program last found that the GPU had work left.
  void observe(int64_t now_ns, int64_t unfinished_ns);
  /// Logs the last launch of each stream that is not known to have ended. Returns their names.
  std::string give_up(UnfinishedReason reason);
  /// Writes `recent` lines for the latest launches.
  void write_latest();

 private:
  struct Suspect {
    Sighting launch;
    std::weak_ptr<const Lane> lane;
    int64_t position = 0;
    /// All before it in its stream has ended.
    bool is_first = false;
    /// Its own bracket shows that it has not ended.
    bool is_proven = false;
    int64_t since_ns = 0;
  };

  static Suspect last_of(const std::shared_ptr<Lane>& lane);
  std::vector<Suspect> suspects(int64_t unfinished_ns) const;
  bool is_reported(uint32_t id) const;
  void report(const Suspect& suspect, UnfinishedReason reason);

  const Lanes& lanes_;
  LaunchLines& lines_;
  std::deque<Sighting> recent_;
  int64_t last_launch_ns_ = 0;
  /// Those with an `unfinished` line that is yet to be cancelled.
  std::vector<Suspect> reported_;
  /// The longest that a launch was reported for, and then ended after all.
  Duration longest_stall_{};
  int64_t next_latest_ns_ = 0;
};

}  // namespace gpuprofile::capture
