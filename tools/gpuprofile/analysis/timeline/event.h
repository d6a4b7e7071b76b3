// What the timeline keeps of a record: little enough to sort millions.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

#include "model/catalog.h"
#include "model/instances.h"
#include "text/units.h"

namespace gpuprofile::tool {

enum class EventKind : uint8_t {
  range,
  // Calls.
  wait,
  alloc,
  free,
  load,
  /// It queues a host function in a stream.
  callback,
  /// Where a thread was in its Python code.
  host_sample,
  // Work on the GPU.
  kernel,
  /// A graph, or a kernel in one.
  graphed,
  /// A copy between host and device that is long enough to be worth hiding.
  transfer,
  /// A copy of one value to the host.
  read_back,
  other_work,
  /// A stretch of which only the busy time is known.
  interval,
  /// The moment at which tracing started.
  window,
};

/// What a `load` call loaded. Code that a framework has just compiled comes as a module, and
/// libraries of kernels are also loaded lazily, at their first use.
enum class Loaded : uint8_t { nothing, library, module };

struct Event {
  static constexpr int64_t never = std::numeric_limits<int64_t>::min();
  static constexpr int32_t none = -1;

  int64_t start_ns = 0;
  int64_t length_ns = 0;
  /// When the host asked for it: for a range or a call, its start.
  int64_t launch_ns = never;
  /// The time in the launch call. For an interval, the time that the GPU was busy.
  int64_t spent_ns = 0;
  ProcessId process{};
  int32_t device = 0;
  uint32_t thread = 0;
  NameId name{};
  /// A range's own, or the innermost around anything else.
  RangeId range = RangeTree::root;
  /// Counts the steps of the process from 0.
  int32_t step = none;
  /// The 17 of "step_17", on that range and on its work.
  int32_t number = none;
  OriginId origin = Origins::none;
  EventKind kind = EventKind::kernel;
  /// It is a kernel that moves data between ranks.
  bool communicates = false;
  /// A kernel's grid. The most that fits stands for more, or for an unknown number.
  uint16_t blocks = UINT16_MAX;
  Trait trait = Trait::none;
  /// It is a copy to the host of more than one value.
  bool downloads = false;
  /// A host function was queued since the launch before it.
  bool follows_callback = false;
  Loaded loaded = Loaded::nothing;

  Total end_ns() const { return Total{start_ns} + length_ns; }
  /// How much of it lies between these times.
  Total overlap_ns(Total from_ns, Total to_ns) const {
    return std::max<Total>(std::min(end_ns(), to_ns) - std::max<Total>(start_ns, from_ns), 0);
  }
  /// When the host asked for it, or failing that when it began.
  int64_t asked_ns() const { return launch_ns != never ? launch_ns : start_ns; }
  /// From the return of its launch call to its start.
  Total start_delay_ns() const { return Total{start_ns} - asked_ns() - spent_ns; }
  Instance instance() const { return {start_ns, length_ns, process}; }
  bool computes() const { return kind == EventKind::kernel || kind == EventKind::graphed; }
  bool is_work() const {
    using enum EventKind;
    return computes() || kind == transfer || kind == read_back || kind == other_work;
  }
  auto operator<=>(const Event&) const = default;
};

}  // namespace gpuprofile::tool
