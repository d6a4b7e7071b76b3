// Joins the GPU's work with the calls that launched it.
#pragma once

#include <vector>

#include "capture/collector/join/captured_nodes.h"
#include "capture/collector/join/conditional_work.h"
#include "capture/collector/join/early_starts.h"
#include "capture/collector/join/open_calls.h"
#include "capture/collector/join/range_tracker.h"
#include "capture/collector/join/unwanted_calls.h"
#include "capture/launch.h"
#include "capture/program/host_event.h"
#include "capture/sources/collectives/nccl_calls.h"

namespace gpuprofile::capture {

/// Used by the collector alone. A call's events must come before its activities.
class Joiner {
 public:
  struct Output {
    std::function<void(Launch&&)> launch;
    /// A call that has returned, other than a launch that succeeded. Only some have details.
    std::function<void(const Origin&, int result, const CallLeft::Details*)> call;
    std::function<void(const Origin&, int64_t count)> polls;
    std::function<void(const Origin&, bool opens)> window;
    /// A launch that was made when CUPTI had to record no more.
    std::function<void(const Origin&)> unrecorded;
    /// A launch for which CUPTI should have had a record, and had none.
    OpenCalls::Missing missing;
    /// A kernel's native stack. Returns it, if it is logged.
    std::function<std::shared_ptr<const Stack>(const StackTaken&,
                                               std::span<const uintptr_t> addresses)>
        stack;
    /// The stack that an event notes, or null.
    std::function<std::shared_ptr<const Stack>(int64_t thread, const HostEvent&, bool launches)>
        stack_of;
    /// The facts that joining has no use for, with the thread, time and ranges of each.
    std::function<void(const cupti::Fact&, const Origin&)> fact;
  };

  Joiner(RangeTracker& ranges, NcclCalls& nccl, Output output)
      : ranges_(ranges), nccl_(nccl), output_(std::move(output)) {}

  void add(int64_t thread, const HostEvent& event);
  void add(cupti::Activity& activity);

  /// Hands over the work that ended before its call returned: once it has, or if it ended by
  /// `overdue_ns`.
  void release(int64_t overdue_ns);
  /// After a flush. CUPTI has nothing left of the calls that returned before `settled_ns`.
  void sweep(int64_t now_ns, int64_t settled_ns);
  /// After a forced flush: hands over all conditional work.
  void release_conditional() { release_conditional(INT64_MAX, true); }
  void give_up(int64_t settled_ns) const { calls_.give_up(settled_ns, output_.missing); }
  /// CUPTI records no more conditional work, so the launches that may have had more go to
  /// `missing`.
  void give_up_conditional();
  /// Another profiler has had CUPTI, whose ids may start again.
  void restart_ids() { unwanted_ = {}; }

  /// For work that has not ended, whose call stays open.
  Launch look_up(const cupti::Activity& activity);

  bool is_launching() const { return calls_.is_launching(); }
  bool may_have_conditional_work() const { return !conditional_.is_idle(); }
  bool overflowed() const { return calls_.overflowed(); }
  /// When the first kernel launch that has to yield a record returned. 0 if none has.
  int64_t first_launch_ns() const { return first_launch_ns_; }
  /// How many calls have launched a graph, and how many anything else.
  int64_t graph_launches() const { return graph_launches_; }
  int64_t other_launches() const { return other_launches_; }

 private:
  Origin origin_of(int64_t thread, int64_t enter_ns, const Request& request);
  void took_stack(const StackTaken& taken, std::span<const uintptr_t> addresses);
  void entered(int64_t thread, const HostEvent& event, const CallEntered& call);
  void follow_graph_launch(const Origin& call, uint32_t correlation);
  void observed(int64_t thread, const HostEvent& event, const cupti::Fact& fact);
  void note_kernel_in(uint64_t node);
  SharedCalls take_nccl_launch(int64_t thread);
  bool was_captured(const Origin& call);
  void release_conditional(int64_t delivered_ns, bool complete);
  Launch joined(const cupti::Activity& activity, const Origin* origin);
  void left(const HostEvent& event, const CallLeft& call);
  void launched(Origin& origin);
  void hand_over(const cupti::Activity& activity);

  RangeTracker& ranges_;
  NcclCalls& nccl_;
  Output output_;
  OpenCalls calls_;
  CapturedNodes captured_;
  /// Work that ended before its call returned.
  std::vector<cupti::Activity> early_;
  UnwantedCalls unwanted_;
  ConditionalWork conditional_;
  EarlyStarts early_starts_;
  /// For each thread that has made a graph's node since its last call returned: when.
  std::unordered_map<int64_t, int64_t> made_node_ns_;
  /// The graphs that a kernel was captured into, and their copies.
  std::unordered_set<uint32_t> hold_kernels_;
  /// What NCCL's latest launch on each thread was for, in case that is being captured.
  std::unordered_map<int64_t, SharedCalls> nccl_launches_;
  /// How often each executable graph has been launched.
  std::unordered_map<const void*, int64_t> replays_;
  int64_t first_launch_ns_ = 0;
  int64_t graph_launches_ = 0;
  int64_t other_launches_ = 0;
};

}  // namespace gpuprofile::capture
