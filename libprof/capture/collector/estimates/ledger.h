// One device's estimates, checked against how long the program waited for it.
#pragma once

#include <set>

#include "capture/collector/estimates/model.h"
#include "capture/collector/lines/busy_time.h"

namespace gpuprofile::capture {

/// The estimates say when each stream should have been done. If waits show that it was earlier or
/// later, the difference is shared among the estimates by how uncertain each is. What they cannot
/// explain is unknown.
class DeviceLedger {
 public:
  /// Work that ran then. Those of one stream must not overlap.
  void add_busy(int64_t start_ns, int64_t end_ns);
  /// Estimated work for which its stream had no room.
  void add_overflow(int64_t ns) { period_.overflow_ns += ns; }
  /// The work ended this much later than was estimated.
  void add_lateness(int64_t ns) { period_.lateness_ns += ns; }
  /// Gaps between launches, or the return of a wait, may make up this much of that.
  void add_slack(int64_t ns) { period_.slack_ns += ns; }
  /// The device is known to have been in use until then.
  void extend(int64_t start_ns, int64_t end_ns);
  void add_model(Model& model) { models_.insert(&model); }

  /// No work is still to come that started before this.
  void settle(int64_t settled_ns) { busy_.settle(settled_ns); }

  /// Hands over the totals of this period, and returns its interval, with times on the monotonic
  /// clock. Empty if there was no work.
  std::optional<Interval> close_period(int64_t settled_ns, const Model::Take& take);

 private:
  /// Returns by how much it changed the estimates, and sets `unknown_ns`.
  int64_t reconcile(const Uncertainty& uncertainty, int64_t& unknown_ns);

  BusyTime busy_;
  /// Those with launches in this period.
  std::set<Model*> models_;
  struct Period {
    int64_t overflow_ns = 0;
    int64_t lateness_ns = 0;
    int64_t slack_ns = 0;
  } period_;
  /// Where the next interval starts, and how far it could reach. 0 before any work.
  int64_t from_ns_ = 0;
  int64_t until_ns_ = 0;
  bool has_written_ = false;
  int64_t carried_ns_ = 0;
};

}  // namespace gpuprofile::capture
