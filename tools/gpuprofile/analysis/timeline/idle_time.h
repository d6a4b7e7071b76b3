// The gaps in the GPUs' work: their sum by cause, the longest, and those that keep coming back.
#pragma once

#include <span>
#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "analysis/timeline/habits.h"

namespace gpuprofile::tool {

/// Time in which tracing was off is in none of its figures but `untraced_ns`.
class IdleTime {
 public:
  static constexpr size_t max_longest = 100;

  /// One device's gaps come together, in order.
  void add(const Gap& gap);
  /// With the time of unknown cause that is in no gap: within intervals, and after the last work.
  void end_device(Total summarised_ns, Total unseen_ns) {
    totals_[Cause::unknown] += summarised_ns + unseen_ns;
    unseen_ns_ += unseen_ns;
    habits_.end_device();
  }

  /// Of an interval's time that is not busy: the program waited for work that no sample explains.
  void add_unsampled(Total ns) { unseen_ns_ += ns; }

  const ByCause& totals() const { return totals_; }
  /// Of the `launch` cause: the GPU already had the next work, so the host was not late.
  Total queued_ns() const { return queued_ns_; }
  /// Between the first operation and the last.
  Total untraced_ns() const { return untraced_ns_; }
  /// Of the `unknown` cause: work may have run that has neither a record nor an estimate.
  Total unseen_ns() const { return unseen_ns_; }
  /// About what tracing added: the `tracing` cause, and a part of the others.
  Total own_ns() const { return totals_[Cause::tracing] + own_ns_; }
  /// All but the `unknown` cause.
  const IdMap<OriginId, ByCause>& by_origin() const { return by_origin_; }
  const Habits& habits() const { return habits_; }
  /// Longest first.
  std::span<const Gap> longest() const { return longest_; }

 private:
  void keep_if_long(const Gap& gap);

  ByCause totals_;
  Total queued_ns_ = 0;
  Total untraced_ns_ = 0;
  Total unseen_ns_ = 0;
  Total own_ns_ = 0;
  IdMap<OriginId, ByCause> by_origin_;
  Habits habits_;
  std::vector<Gap> longest_;
};

}  // namespace gpuprofile::tool
