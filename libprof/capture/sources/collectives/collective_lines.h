// The `communicator`, `collective` and `collective_total` lines.
#pragma once

#include <map>

#include "capture/collector/lines/ever_rarer.h"
#include "capture/sources/collectives/nccl_calls.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class CollectiveLines {
 public:
  CollectiveLines(Log& log, int64_t epoch_ns)
      : calls([&log](const Communicator& member) { log.write(member); }),
        log_(log),
        epoch_ns_(epoch_ns) {}

  /// Beside their kernel's line.
  void write(const CollectiveCalls& carried, const Operation& kernel, OptionalInt replay);
  // For kernels that have no lines.
  void count(const CollectiveCalls& carried);
  void add_time(const CollectiveCalls& carried, int64_t gpu_ns);

  void tick(int64_t now_ns);
  /// The totals so far, and how far each member has come.
  void write_now(int64_t now_ns);

  NcclCalls calls;

 private:
  CollectiveTotal& total_of(const Collective& call);
  void write_progress(int64_t now_ns);

  Log& log_;
  int64_t epoch_ns_;
  std::map<CollectiveCall, CollectiveTotal> totals_;
  EverRarer totals_due_;
  /// For each book: the sum of its numbers at its last line.
  std::vector<int64_t> written_;
  int64_t calls_seen_ = 0;
  /// When the last call was noticed. 0 once that has been written.
  int64_t quiet_since_ns_ = 0;
  /// A line for a short pause puts this off by a minute.
  int64_t pauses_paid_ns_ = 0;
};

}  // namespace gpuprofile::capture
