// What only the order of events can tell: busy and idle time, ranges and steps.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "analysis/busy_time.h"
#include "analysis/timeline/copy_overlap.h"
#include "analysis/timeline/idle_time.h"
#include "analysis/timeline/range_totals.h"
#include "analysis/timeline/steps.h"
#include "model/spill/spilling_sorter.h"

namespace gpuprofile::tool {

/// Lines come in any order, so it keeps them, and walks them twice: in the order in which the host
/// launched, to give work its range and step, and then in the order in which each GPU ran it.
class Timeline {
 public:
  void add(ProcessId process, const Kernel& kernel);
  void add(ProcessId process, const Copy& copy);
  void add(ProcessId process, const Memset& memset);
  void add(ProcessId process, const Graph& graph);
  void add(ProcessId process, const Interval& interval);
  void add(ProcessId process, const Call& call);
  void add(ProcessId process, const Range& range);
  void add(ProcessId process, const WindowEdge& edge);
  void add(ProcessId process, const Unseen& unseen);
  /// Once, after the last record.
  void walk(const Processes& processes, BusyTime& busy);

  const Names& names() const { return names_; }
  const RangeTree& ranges() const { return ranges_; }
  const RangeTotals& range_totals() const { return range_totals_; }
  const IdleTime& idle() const { return idle_; }
  const CopyOverlap& overlap() const { return overlap_; }
  /// On the device that the process launched most on. Null if nothing repeats.
  const Steps* steps_of(ProcessId process) const;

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
  static constexpr size_t sorter_bytes = size_t{8} << 20;

  /// As an interval's length, it marks the moment at which tracing started.
  static constexpr int64_t window_opens = -1;

  struct Sorted : Event {
    /// A kernel's. The most that fits stands for more, or for an unknown number.
    uint16_t blocks = 0;
  };
  struct ByLaunch : Sorted {
    bool operator<(const ByLaunch& other) const;
  };
  /// The first walk is done with the `range` of work, and leaves there its position among the
  /// launches on the main device. A further field would slow the sorting.
  struct ByStart : Sorted {
    bool operator<(const ByStart& other) const;
  };

  struct ProcessFacts {
    /// How much work each device got.
    std::map<int32_t, int64_t> devices;
    std::map<RangeId, RangeUse> range_uses;
    bool has_calls = false;
    bool has_launch_times = false;
    int64_t windows = 0;
    UnseenWork unseen;
    // The first walk finds these.
    int32_t main_device = 0;
    std::optional<RangeId> step_range;
    std::optional<Rhythm> rhythm;
  };

  class HostWalk;
  class DeviceWalk;

  void add_work(ProcessId process, const Operation& work, EventKind kind,
                std::string_view symbol = {}, uint16_t blocks = UINT16_MAX);
  ProcessFacts& facts_of(ProcessId process);

  SpillingSorter<ByLaunch> by_launch_{sorter_bytes};
  SpillingSorter<ByStart> by_start_{sorter_bytes};
  std::vector<ProcessFacts> facts_;
  bool lacks_calls_ = false;
  bool has_summaries_ = false;
  std::set<UnseenReason> unseen_;
  int64_t unended_ranges_ = 0;
  int64_t windows_ = 0;

  Names names_;
  RangeTree ranges_;
  RangeTotals range_totals_;
  IdleTime idle_;
  CopyOverlap overlap_;
  std::map<NameId, Total> crowded_ns_;
  std::map<ProcessId, Steps> steps_;
};

inline bool Timeline::ByLaunch::operator<(const ByLaunch& other) const {
  if (process != other.process) return process < other.process;
  if (asked_ns(*this) != asked_ns(other)) return asked_ns(*this) < asked_ns(other);
  // A range comes before what is in it, and a graph's nodes in the order in which they ran.
  const auto rest = [](const Event& e) {
    return std::tuple(e.is_work(), e.start_ns, -e.length_ns, e.kind, e.name, e.thread, e.range);
  };
  return rest(*this) < rest(other);
}

inline bool Timeline::ByStart::operator<(const ByStart& other) const {
  if (process != other.process) return process < other.process;
  if (device != other.device) return device < other.device;
  if (start_ns != other.start_ns) return start_ns < other.start_ns;
  const auto rest = [](const Event& e) {
    return std::tuple(e.is_work(), e.launch_ns, -e.length_ns, e.kind, e.name, e.thread, e.range);
  };
  return rest(*this) < rest(other);
}

}  // namespace gpuprofile::tool
