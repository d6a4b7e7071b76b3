// What only the order of events can tell: busy and idle time, ranges and steps.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "analysis/busy_time.h"
#include "analysis/timeline/idle_time.h"
#include "analysis/timeline/range_totals.h"
#include "analysis/timeline/steps.h"
#include "model/intervals.h"
#include "model/period.h"
#include "model/pipeline.h"
#include "model/spill/spilling_sorter.h"

namespace gpuprofile::tool {

/// How far copies between host and device ran beside kernels, rather than by turns with them.
struct CopyOverlap : Overlap {
  /// How often a copy followed a kernel.
  int64_t turns = 0;
};

/// Lines come in any order, so it keeps them, and walks them twice: in the order in which the host
/// launched, to give work its range and step, and then in the order in which each GPU ran it.
class Timeline {
 public:
  using GapWatcher = std::function<void(const Gap&)>;

  void add(const Ids& ids, const Kernel& kernel);
  void add(const Ids& ids, const Copy& copy);
  void add(const Ids& ids, const Memset& memset) { add_work(ids, memset, {EventKind::other_work}); }
  void add(const Ids& ids, const Graph& graph) { add_work(ids, graph, {EventKind::graphed}); }
  void add(const Ids& ids, const Interval& interval);
  void add(const Ids& ids, const Call& call);
  void add(const Ids& ids, const Range& range);
  void add(const Ids& ids, const HostSample& sample);
  void add(ProcessId process, const WindowEdge& edge);
  void add(ProcessId process, const Unseen& unseen);
  /// The process's work is only that of this part of `whole`, which must outlast the walk. If that
  /// has kept all its steps, they are the part's too.
  void cut_from(const Timeline& whole, ProcessId process, const Period& cut);
  void merge(Timeline&& other);
  /// Before `walk`, to have `Steps::spans` filled in.
  void keep_all_steps() { keeps_all_steps_ = true; }
  /// Before `walk`, which then hands over each gap, one at a time. `Steps::spans` is filled in too,
  /// but is not lent to parts, so that watching changes no figure.
  void show_to(GapWatcher watcher) { watcher_ = std::move(watcher); }
  /// Once, after the last record. It adds the ranges that one thread lends to another's work.
  void walk(Catalog& catalog, BusyTime& busy);

  const RangeTotals& range_totals() const { return range_totals_; }
  const IdleTime& idle() const { return idle_; }
  const CopyOverlap& overlap() const { return overlap_; }
  /// What joining each chain of fusable kernels would save.
  const Occurrences& chains() const { return chains_; }
  /// With kernels that communicate as the transfers. All 0 if none of those has a line of its own.
  Overlap communication_of(ProcessId process) const;
  /// On the device that the process launched most on. Null if nothing repeats.
  const Steps* steps_of(ProcessId process) const;

  /// The parts of that stretch in which tracing was on.
  std::vector<Stretch> traced_within(ProcessId process, Stretch all) const;

  /// The host samples after the last work on any of its devices.
  OriginTimes last_samples_of(ProcessId process) const;
  /// What the host did in gaps that were not just launches. Only of a process that communicates.
  OriginTimes long_gaps_of(ProcessId process) const;
  /// Likewise the idle time in which its work was waiting for a turn on a GPU that others use too.
  Total turns_ns(ProcessId process) const {
    return process < facts_.size() ? facts_[process].turns_ns : 0;
  }
  /// The time in which that kernel had a small grid, but others filled the GPU.
  Total crowded_ns(NameId kernel) const;

  /// Whether a process's calls were not being logged.
  bool lacks_calls() const { return lacks_calls_; }
  bool has_summaries() const { return has_summaries_; }
  /// Whether a process had an `unseen` line with this reason.
  bool has_unseen(UnseenReason reason) const { return unseen_.contains(reason); }
  int64_t unended_ranges() const { return unended_ranges_; }
  /// The most times that tracing was switched on while any one process ran.
  int64_t windows() const { return windows_; }

 private:
  /// A run is sorted and packed while it is still in the processor's cache.
  static constexpr size_t sorter_bytes = size_t{1} << 20;

  // No two different events are equal in these orders, so it cannot matter which thread sorts
  // which.
  struct ByLaunch {
    bool operator()(const Event& a, const Event& b) const;
  };
  struct ByStart {
    bool operator()(const Event& a, const Event& b) const;
  };

  struct ProcessFacts {
    /// How much work each device got.
    std::map<int32_t, int64_t> devices;
    std::map<RangeId, RangeUse> range_uses;
    bool has_calls = false;
    bool has_launch_times = false;
    bool communicates = false;
    int64_t windows = 0;
    /// When tracing started or stopped, and which.
    std::vector<std::pair<int64_t, bool>> edges;
    Stretch cut{INT64_MIN, INT64_MAX};
    /// Those of the whole run, or null.
    const Steps* given_steps = nullptr;
    /// Its last step may be incomplete.
    bool ends_early = false;
    UnseenWork unseen;
    // The first walk finds these.
    int32_t main_device = 0;
    std::optional<RangeId> step_range;
    std::optional<Rhythm> rhythm;
    // The second finds these.
    Overlap communication;
    std::optional<Total> idle_from_ns;
    OriginTimes last_samples;
    OriginTimes long_gaps;
    Total turns_ns = 0;
  };

  class HostWalk;
  class DeviceWalk;

  /// The fields of an Event that depend on the type of its record.
  struct Nature {
    EventKind kind{};
    bool communicates = false;
    uint16_t blocks = UINT16_MAX;
    Trait trait = Trait::none;
    bool downloads = false;
  };

  void add_work(const Ids& ids, const Operation& work, const Nature& nature);
  void walk_hosts(Catalog& catalog);
  void walk_devices(const Processes& processes, BusyTime& busy);
  ProcessFacts& facts_of(ProcessId process);

  SpillingSorter<Event, ByLaunch> by_launch_{sorter_bytes};
  /// The first walk is done with the `range` of work, and leaves there its position among the
  /// launches on the main device. A further field would slow the sorting.
  SpillingSorter<Event, ByStart> by_start_{sorter_bytes};
  std::vector<ProcessFacts> facts_;
  bool keeps_all_steps_ = false;
  GapWatcher watcher_;
  bool lacks_calls_ = false;
  bool has_summaries_ = false;
  std::set<UnseenReason> unseen_;
  int64_t unended_ranges_ = 0;
  int64_t windows_ = 0;

  RangeTotals range_totals_;
  // Each stage of the second walk writes its own results.
  alignas(cache_line_bytes) IdleTime idle_;
  alignas(cache_line_bytes) CopyOverlap overlap_;
  std::map<NameId, Total> crowded_ns_;
  Occurrences chains_;
  alignas(cache_line_bytes) std::map<ProcessId, Steps> steps_;
};

inline bool Timeline::ByLaunch::operator()(const Event& a, const Event& b) const {
  if (a.process != b.process) return a.process < b.process;
  if (a.asked_ns() != b.asked_ns()) return a.asked_ns() < b.asked_ns();
  // A range comes before what is in it, and a graph's nodes in the order in which they ran.
  if (a.is_work() != b.is_work()) return b.is_work();
  if (a.start_ns != b.start_ns) return a.start_ns < b.start_ns;
  return std::tie(b.length_ns, a.kind, a.name, a) < std::tie(a.length_ns, b.kind, b.name, b);
}

inline bool Timeline::ByStart::operator()(const Event& a, const Event& b) const {
  if (a.process != b.process) return a.process < b.process;
  if (a.device != b.device) return a.device < b.device;
  if (a.start_ns != b.start_ns) return a.start_ns < b.start_ns;
  if (a.is_work() != b.is_work()) return b.is_work();
  if (a.launch_ns != b.launch_ns) return a.launch_ns < b.launch_ns;
  return std::tie(b.length_ns, a.kind, a.name, a) < std::tie(a.length_ns, b.kind, b.name, b);
}

}  // namespace gpuprofile::tool
