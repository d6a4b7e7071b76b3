// Joins what counting found out about a launch with the launch's record, whichever comes first.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>

#include "base/mutex.h"
#include "capture/sources/counters/candidate.h"
#include "capture/sources/counters/counting.h"
#include "metrics/plan.h"

namespace gpuprofile::capture {

class Ledger {
 public:
  // On any thread. It never waits for the GPU.

  void counting(LaunchKey launch);
  void counted(LaunchKey launch, metrics::Reading reading);
  void sampled(LaunchKey launch, std::vector<PcSamples> places);
  void not_counted(LaunchKey launch, Uncounted why);
  /// For a launch that failed, and so leaves no record.
  void forget(LaunchKey launch);
  /// A graph's node is about to be launched by itself, so its record will not say which it is.
  void expect_node(LaunchKey launch, cupti::Activity::Kind kind, int64_t bytes = 0);

  // On the collector thread.

  /// Gives the record of an expected node its ids.
  /// False for the record of the empty graph that stood in for one which ran node by node.
  bool identify(cupti::Activity& activity);
  void hold(Launch launch);
  /// Gives up on counters that a record has waited `patience` for, and says whether it did.
  bool release(Duration patience, const std::function<void(const Launch&, const Counts&)>& emit);

 private:
  struct Entry {
    bool settled = false;
    /// When counting let the kernel go, if it did.
    OptionalInt began_ns;
    metrics::Reading reading;
    std::optional<std::vector<PcSamples>> sampled;
    Uncounted uncounted{};
    /// Its record has come, so another with its id is the profiler's own.
    bool claimed = false;
  };
  struct ExpectedNode {
    uint64_t id = 0;
    cupti::Activity::Kind kind{};
    int64_t bytes = 0;
  };
  struct Held {
    Launch launch;
    int64_t since_ns = 0;
  };

  Entry& entry(LaunchKey launch) REQUIRES(mutex_);
  std::optional<Entry> take(LaunchKey launch, bool even_unsettled);

  Mutex mutex_;
  std::map<LaunchKey, Entry> entries_ GUARDED_BY(mutex_);
  /// The latest launches, oldest first.
  std::deque<LaunchKey> recent_ GUARDED_BY(mutex_);
  /// By correlation id, in the order of their launch.
  std::map<uint32_t, std::deque<ExpectedNode>> expected_ GUARDED_BY(mutex_);

  std::deque<Held> held_;
};

}  // namespace gpuprofile::capture
