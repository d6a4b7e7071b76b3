#include "capture/join/joiner.h"

#include "capture/program/known_kernels.h"
#include "cupti/counters/range_profiler.h"

namespace gpuprofile {

using cupti::CallKind;

void Joiner::add(int64_t thread, const HostEvent& event) {
  const auto entered = [&](const CallEntered& call) {
    Origin origin = origin_of(thread, event.time_ns, call.request);
    origin.counted = call.counted;
    origin.recorded = call.recorded;
    calls_.add(call.correlation, std::move(origin));
  };
  const auto polled = [&](const Polled& polls) {
    Origin origin = origin_of(thread, polls.start_ns, {polls.function});
    origin.leave_ns = event.time_ns;
    output_.polls(origin, polls.count);
  };
  const auto node_created = [&](const NodeCreated& created) {
    if (created.original != 0) return captured_.node_copied(created.node, created.original);
    captured_.node_created(created.node, ranges_.open_on(thread));
  };
  std::visit(Overloaded{
                 entered,
                 polled,
                 node_created,
                 [&](const CallLeft& call) { left(event, call); },
                 [&](const StackTaken& stack) { output_.stack(stack, event.text_as<uintptr_t>()); },
                 [&](const RangeOpened& range) {
                   ranges_.open(thread, event.time_ns, range, event.text());
                 },
                 [&](const RangeClosed& range) { ranges_.close(thread, event.time_ns, range); },
             },
             event.what);
}

Origin Joiner::origin_of(int64_t thread, int64_t enter_ns, const Request& request) {
  return {request, thread, enter_ns, 0, ranges_.open_on(thread)};
}

void Joiner::left(const HostEvent& event, const CallLeft& call) {
  Origin* origin = calls_.find(call.correlation);
  if (origin == nullptr) return;
  origin->leave_ns = event.time_ns;
  const CallKind kind = origin->function->kind;
  if (kind == CallKind::capture_begin && call.result == 0) ++open_captures_;
  if (kind == CallKind::capture_end && open_captures_ > 0) --open_captures_;

  if (origin->function->launches() && call.result == 0) {
    // While a stream is being captured, a launch may only be making a node.
    if (open_captures_ == 0 || kind == CallKind::graph_launch) launched(*origin, call.correlation);
  } else {
    const auto details = event.text_as<CallLeft::Details>();
    output_.call(*origin, call.result, details.empty() ? nullptr : details.data());
  }
  if (!origin->function->launches() || !origin->recorded) calls_.remove(call.correlation);
}

void Joiner::launched(Origin& origin, uint32_t correlation) {
  const CallKind kind = origin.function->kind;
  ++(kind == CallKind::graph_launch ? graph_launches_ : other_launches_);
  if (!origin.recorded) return output_.unrecorded(origin, correlation);
  if (kind == CallKind::graph_launch) output_.recorded_graph(origin);
  origin.owed = kind == CallKind::kernel_launch;
  if (origin.owed && first_launch_ns_ == 0) first_launch_ns_ = origin.leave_ns;
}

void Joiner::add(const cupti::Activity& activity) {
  const Origin* origin = calls_.find(activity.correlation);
  if (origin != nullptr && origin->leave_ns == 0 && activity.timed())
    return early_.push_back(activity);
  hand_over(activity);
}

void Joiner::release(Duration patience) {
  const int64_t latest_ns = monotonic_ns() - patience.count();
  std::erase_if(early_, [&](const cupti::Activity& activity) {
    const Origin* origin = calls_.find(activity.correlation);
    const bool ready = origin == nullptr || origin->leave_ns != 0 || activity.end_ns <= latest_ns;
    if (ready) hand_over(activity);
    return ready;
  });
}

Launch Joiner::look_up(const cupti::Activity& activity) {
  const Origin* origin = calls_.find(activity.correlation);
  if (origin == nullptr) return {activity};
  Launch launch{activity, *origin};
  if (activity.graph != 0)
    launch.origin->ranges = captured_.at_replay(activity.node, origin->ranges);
  // After a module is unloaded, CUPTI before 13.4 may give a new kernel's record the name of one
  // that is gone. The call's name is right.
  if (origin->kernel != nullptr && activity.kind == cupti::Activity::Kind::kernel &&
      !cupti::is_profilers_kernel(activity.name))
    launch.activity.name = origin->kernel->mangled;
  return launch;
}

void Joiner::hand_over(const cupti::Activity& activity) {
  output_.launch(look_up(activity));
  calls_.matched(activity.correlation);
}

}  // namespace gpuprofile
