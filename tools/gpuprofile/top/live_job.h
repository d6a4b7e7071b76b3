// What the logs of a running job say so far. Unlike a Profile, it can be read between any two
// records, and takes them to come roughly in the order of time.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "analysis/collectives/standings.h"
#include "analysis/unfinished_work.h"
#include "analysis/warnings.h"
#include "model/processes.h"
#include "text/units.h"
#include "top/recent_use.h"

namespace gpuprofile::tool {

struct LiveProcess {
  std::map<int64_t, RecentUse> devices;
  /// Launches that have not ended, by id and node.
  std::map<std::pair<OptionalInt, OptionalInt>, Stuck> stuck;
  /// In a summary log, how long it may go without a line.
  int64_t interval_ns = 0;
};

/// A kernel, a kind of copy, or whole graphs.
struct LiveWork {
  std::string_view name;
  Total recent_ns = 0;
  Total total_ns = 0;
  Total count = 0;
  bool estimated = false;
};

/// Of one device or several, in some seconds.
struct UseOfSeconds {
  Total busy_ns = 0;
  /// How much of that time the logs speak of.
  Total known_ns = 0;

  void add(const UseOfSeconds& other) {
    busy_ns += other.busy_ns;
    known_ns += other.known_ns;
  }
  double share() const { return std::min(ratio(busy_ns, known_ns), 1.0); }
};

/// Its times are Unix time, by the logs' own clocks.
class LiveJob {
 public:
  static constexpr int64_t recent_seconds = 10;

  void add(std::string_view proc, const Record& record);

  const Processes& processes() const { return processes_; }
  const LiveProcess& operator[](ProcessId id) const { return live_[id]; }
  const Warnings& warnings() const { return warnings_; }
  const Standings& standings() const { return standings_; }
  bool estimated() const { return estimated_; }

  /// The last second of which any log has told.
  int64_t latest_second() const;
  /// One for each of the `count` seconds up to `last`, over the devices of the process.
  std::vector<UseOfSeconds> use_of(ProcessId id, int64_t last, int64_t count) const;
  /// By their time in the recent seconds, and then by their total.
  std::vector<LiveWork> busiest() const;

 private:
  struct Tally {
    Total total_ns = 0;
    Total count = 0;
    bool estimated = false;
    /// For its own recent seconds.
    std::map<int64_t, Total> ns_by_second;

    void add_time(int64_t from_ns, int64_t to_ns, Total ns);
  };

  void add_operation(ProcessId id, const Operation& operation, std::string_view name);
  void settle_all();
  void add_summary(ProcessId id, const Summary& summary);
  void add_interval(ProcessId id, const Interval& interval);
  void add_unfinished(ProcessId id, const Unfinished& launch);
  void cancel_stall(ProcessId id, const Operation& ended);
  int64_t unix_ns(ProcessId id, Total ns) const;
  int64_t known_until_ns(ProcessId id, const RecentUse& device) const;

  Processes processes_;
  Warnings warnings_;
  Standings standings_;
  std::vector<LiveProcess> live_;
  ByName<Tally> tallies_;
  bool estimated_ = false;
  int64_t operations_ = 0;
};

}  // namespace gpuprofile::tool
