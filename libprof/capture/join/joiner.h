// Joins the GPU's work with the calls that launched it.
#pragma once

#include <vector>

#include "capture/join/captured_ranges.h"
#include "capture/join/open_calls.h"
#include "capture/join/range_tracker.h"
#include "capture/launch.h"
#include "capture/program/host_event.h"
#include "record/clock.h"

namespace gpuprofile {

/// Used by the collector alone. A call's events must come before its activities.
class Joiner {
 public:
  struct Output {
    std::function<void(Launch&&)> launch;
    /// A call that has returned, other than a launch that succeeded. Only some have details.
    std::function<void(const Origin&, int result, const CallLeft::Details*)> call;
    std::function<void(const Origin&, int64_t count)> polls;
    /// A launch that was made while sampling had CUPTI rest.
    std::function<void(const Origin&, uint32_t correlation)> unrecorded;
    /// A graph's launch that CUPTI recorded. Its work, if any, comes to `launch`.
    std::function<void(const Origin&)> recorded_graph;
    /// A launch for which CUPTI should have had a record, and had none.
    OpenCalls::Missing missing;
    std::function<void(const StackTaken&, std::span<const uintptr_t> addresses)> stack;
  };

  Joiner(RangeTracker& ranges, Output output) : ranges_(ranges), output_(std::move(output)) {}

  void add(int64_t thread, const HostEvent& event);
  void add(const cupti::Activity& activity);

  /// Hands over the work that ended before its call returned: once it has, or `patience` after.
  void release(Duration patience);
  void sweep(int64_t settled_ns) { calls_.sweep(monotonic_ns(), settled_ns, output_.missing); }
  void give_up(int64_t settled_ns) const { calls_.give_up(settled_ns, output_.missing); }

  /// For work that has not ended, whose call stays open.
  Launch look_up(const cupti::Activity& activity);

  bool is_launching() const { return calls_.is_launching(); }
  int64_t blocked_since_ns() const { return calls_.blocked_since_ns(); }
  bool overflowed() const { return calls_.overflowed(); }
  /// When the first kernel launch that has to yield a record returned. 0 if none has.
  int64_t first_launch_ns() const { return first_launch_ns_; }
  /// How many calls have launched a graph, and how many anything else.
  int64_t graph_launches() const { return graph_launches_; }
  int64_t other_launches() const { return other_launches_; }

 private:
  Origin origin_of(int64_t thread, int64_t enter_ns, const Request& request);
  void left(const HostEvent& event, const CallLeft& call);
  void launched(Origin& origin, uint32_t correlation);
  void hand_over(const cupti::Activity& activity);

  RangeTracker& ranges_;
  Output output_;
  OpenCalls calls_;
  CapturedRanges captured_;
  std::vector<cupti::Activity> early_;
  int open_captures_ = 0;
  int64_t first_launch_ns_ = 0;
  int64_t graph_launches_ = 0;
  int64_t other_launches_ = 0;
};

}  // namespace gpuprofile
