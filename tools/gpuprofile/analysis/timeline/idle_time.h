// The gaps in the GPUs' work: their sum by cause, the longest, and those that keep coming back.
#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "model/origin_times.h"

namespace gpuprofile::tool {

/// Fewer repeats than this are no loop.
inline constexpr int64_t fewest_repeats = 10;

/// A place in the program at which the GPU goes idle.
struct Pause {
  Cause cause;
  NameId before;
  NameId after;
  RangeId range;
  auto operator<=>(const Pause&) const = default;
};

/// A place in the program at which the host waits for the GPU.
struct WaitSite {
  NameId call;
  /// What it waits for.
  NameId work;
  bool reads_back;
  RangeId range;
  auto operator<=>(const WaitSite&) const = default;
};

struct Recurrence {
  int64_t count = 0;
  Total ns = 0;
  Total longest_ns = 0;

  void add(Total one_ns);
};

/// The time of some gaps, divided in three ways.
struct GapOrigins {
  /// By what it is credited to.
  OriginTimes credited;
  /// By the work on either side.
  OriginTimes before;
  OriginTimes after;
};

struct PauseCost {
  Recurrence times;
  /// Of all but the longest gap, which may be a checkpoint or the program's start.
  GapOrigins usual;
  GapOrigins longest;

  void add(const Gap& gap, Cause cause);
};

struct WaitCost {
  /// The time that the host was blocked.
  Recurrence blocked;
  /// Idle time that the host would have had work queued for, had it not waited.
  Total idle_ns = 0;
  /// That time, by the waits' stacks.
  OriginTimes origins;
};

class IdleTime {
 public:
  static constexpr size_t max_longest = 100;
  /// Of each kind. Further places count towards the totals only.
  static constexpr size_t max_places = 20'000;

  /// One device's gaps come together, in order.
  void add(const Gap& gap);
  /// With the time of unknown cause that is in no gap: within intervals, and after the last work.
  void end_device(Total summarised_ns, Total unseen_ns) {
    totals_[Cause::unknown] += summarised_ns + unseen_ns;
    unseen_ns_ += unseen_ns;
    lead_ns_ = 0;
  }

  /// Of an interval's time that is not busy: the program waited for work that no sample explains.
  void add_unsampled(Total ns) { unseen_ns_ += ns; }

  const ByCause& totals() const { return totals_; }
  /// Of the `launch` cause: the GPU already had the next work, so the host was not late.
  Total queued_ns() const { return queued_ns_; }
  /// Of the `unknown` cause: tracing was off.
  Total untraced_ns() const { return untraced_ns_; }
  /// Of the `unknown` cause: work may have run that has neither a record nor an estimate.
  Total unseen_ns() const { return unseen_ns_; }
  /// Short gaps before kernels, which a graph would close.
  const Recurrence& between_launches() const { return between_launches_; }
  /// The same time, by the kernels that ended those gaps.
  OriginTimes late_launches() const;
  /// All but the `unknown` cause.
  const IdMap<OriginId, ByCause>& by_origin() const { return by_origin_; }
  const std::map<Pause, PauseCost>& pauses() const { return pauses_; }
  const std::map<WaitSite, WaitCost>& waits() const { return waits_; }
  /// Of the pauses that do not recur, and the time in which tracing was off.
  Total one_off_ns() const { return one_off_ns_ + untraced_ns_; }
  /// Longest first.
  std::span<const Gap> longest() const { return longest_; }

 private:
  void add_pauses(const Gap& gap);
  void add_wait(const Gap& gap);
  void keep_if_long(const Gap& gap);

  ByCause totals_;
  Total queued_ns_ = 0;
  Total untraced_ns_ = 0;
  Total unseen_ns_ = 0;
  Total one_off_ns_ = 0;
  Recurrence between_launches_;
  IdMap<OriginId, Total> late_launches_;
  IdMap<OriginId, ByCause> by_origin_;
  std::map<Pause, PauseCost> pauses_;
  std::map<WaitSite, WaitCost> waits_;
  std::vector<Gap> longest_;
  /// How far ahead of the GPU the host would be, but for the wait that `waiter_` stands for.
  Total lead_ns_ = 0;
  WaitCost* waiter_ = nullptr;
  OriginId waiter_origin_ = Origins::none;
};

}  // namespace gpuprofile::tool
