#include "capture/collector/join/joiner.h"

#include "capture/program/known_kernels.h"
#include "cupti/counters/range_profiler.h"

namespace gpuprofile::capture {

using cupti::CallKind;

void Joiner::add(int64_t thread, const HostEvent& event) {
  const auto ignored = [&](const CallIgnored& call) {
    unwanted_.add(call.correlation);
    Origin origin{{.handle = call.graph}, thread, event.time_ns};
    origin.recorded = false;
    if (call.graph != nullptr) follow_graph_launch(origin, call.correlation);
  };
  const auto polled = [&](const Polled& polls) {
    Origin origin = origin_of(thread, polls.start_ns, {polls.function});
    origin.leave_ns = event.time_ns;
    origin.stack = output_.stack_of(thread, event, /*launches=*/false);
    output_.polls(origin, polls.count);
  };
  const auto annotated = [&](const Annotated& call) {
    const std::string_view text = event.text();
    const cupti::Annotation annotation{call.kind, call.key, text.substr(0, call.name_bytes),
                                       text.substr(call.name_bytes)};
    ranges_.add(thread, event.time_ns, annotation, call.phase);
    nccl_.add(thread, annotation);
  };
  std::visit(Overloaded{
                 ignored,
                 polled,
                 annotated,
                 [&](const CallEntered& call) { entered(thread, event, call); },
                 [&](const CallLeft& call) { left(event, call); },
                 [&](const StackTaken& stack) { took_stack(stack, event.text_as<uintptr_t>()); },
                 [&](const WindowChanged& change) {
                   output_.window(origin_of(thread, event.time_ns, {}), change.opens);
                 },
                 [&](const cupti::Fact& fact) { observed(thread, event, fact); },
                 [&](const NcclEvent& told) { nccl_.add(thread, told); },
                 [](const StackDefined& /*for_call_stacks*/) {},
                 [](const OperatorEnded& /*for_call_stacks*/) {},
                 [](const Launched& /*for_the_estimator*/) {},
                 [](const StreamCall& /*for_the_estimator*/) {},
             },
             event.what);
}

Origin Joiner::origin_of(int64_t thread, int64_t enter_ns, const Request& request) {
  return {request, thread, enter_ns, 0, ranges_.open_on(thread)};
}

void Joiner::took_stack(const StackTaken& taken, std::span<const uintptr_t> addresses) {
  const std::shared_ptr stack = output_.stack(taken, addresses);
  Origin* const origin = calls_.find(taken.correlation);
  if (origin != nullptr && !origin->stack) origin->stack = stack;
}

void Joiner::entered(int64_t thread, const HostEvent& event, const CallEntered& call) {
  Origin origin = origin_of(thread, event.time_ns, call.request);
  origin.stack = output_.stack_of(thread, event, origin.function->launches());
  origin.counted = call.counted;
  origin.recorded = call.recorded;
  if (origin.kernel != nullptr && origin.kernel->communicates)
    nccl_launches_[thread] = origin.collectives = nccl_.take(thread);
  if (origin.function->kind == CallKind::graph_launch && !nccl_launches_.empty())
    origin.replay = replays_[origin.handle]++;
  if (origin.function->launches())
    call.recorded ? unwanted_.end_run() : unwanted_.add(call.correlation);
  if (origin.function->kind == CallKind::graph_launch && (call.recorded || call.discarded))
    follow_graph_launch(origin, call.correlation);
  calls_.add(call.correlation, std::move(origin));
}

void Joiner::follow_graph_launch(const Origin& call, uint32_t correlation) {
  if (conditional_.is_idle()) return;
  conditional_.entered(call, correlation, [this](uint32_t ahead) {
    const Origin* origin = calls_.find(ahead);
    return origin != nullptr && origin->owed && !origin->matched;
  });
}

void Joiner::observed(int64_t thread, const HostEvent& event, const cupti::Fact& fact) {
  const int64_t time_ns = event.time_ns;
  const auto node_created = [&](const cupti::NodeCreated& created) {
    if (created.is_captured_kernel || hold_kernels_.contains(cupti::graph_of(created.original)))
      note_kernel_in(created.node);
    if (created.original != 0) return captured_.node_copied(created.node, created.original);
    made_node_ns_[thread] = time_ns;
    captured_.node_created(
        created.node, {ranges_.open_on(thread), output_.stack_of(thread, event, /*launches=*/true),
                       created.is_captured_kernel ? take_nccl_launch(thread) : nullptr});
  };
  const auto other = [&](const auto& /*other*/) {
    Origin origin = origin_of(thread, time_ns, {});
    origin.stack = output_.stack_of(thread, event, /*launches=*/false);
    output_.fact(fact, origin);
  };
  const auto instantiated = [&](const cupti::GraphInstantiated& graph) {
    // The kernel may be in a branch that is not taken.
    calls_.add_graph(graph.handle,
                     hold_kernels_.contains(graph.graph) && !graph.may_have_conditions);
    conditional_.add_graph(graph);
    replays_.erase(graph.handle);
  };
  std::visit(
      Overloaded{
          node_created,
          instantiated,
          [&](const cupti::GraphUpdated& update) { captured_.graph_updated(update, time_ns); },
          other,
      },
      fact);
}

SharedCalls Joiner::take_nccl_launch(int64_t thread) {
  const auto found = nccl_launches_.find(thread);
  return found == nccl_launches_.end() ? nullptr : std::exchange(found->second, nullptr);
}

/// A call on a stream that is being captured makes a node, and nothing runs or is allocated.
bool Joiner::was_captured(const Origin& call) {
  if (made_node_ns_.empty()) return false;
  const auto made = made_node_ns_.extract(call.thread);
  return made && made.mapped() >= call.enter_ns && call.function->kind != CallKind::graph_launch &&
         !call.function->instantiates();
}

void Joiner::note_kernel_in(uint64_t node) {
  constexpr size_t max_graphs = 1U << 16U;
  if (hold_kernels_.size() == max_graphs) hold_kernels_.clear();
  if (cupti::graph_of(node) != 0) hold_kernels_.insert(cupti::graph_of(node));
}

void Joiner::left(const HostEvent& event, const CallLeft& call) {
  Origin* origin = calls_.find(call.correlation);
  if (origin == nullptr) return;
  origin->leave_ns = event.time_ns;
  if (origin->collectives) take_nccl_launch(origin->thread);
  const bool captured = was_captured(*origin) && call.result == 0;
  const bool launches = origin->function->launches() && !captured;
  if (launches && origin->handle != nullptr && !conditional_.is_idle())
    conditional_.left(*origin, call.correlation, call.result == 0);

  if (launches && call.result == 0) {
    launched(*origin);
  } else if (!captured) {
    const auto details = event.text_as<CallLeft::Details>();
    output_.call(*origin, call.result, details.empty() ? nullptr : details.data());
  }
  if (!launches || !origin->recorded) calls_.remove(call.correlation);
}

void Joiner::launched(Origin& origin) {
  const CallKind kind = origin.function->kind;
  ++(kind == CallKind::graph_launch ? graph_launches_ : other_launches_);
  if (!origin.recorded) return output_.unrecorded(origin);
  if (kind == CallKind::graph_launch) {
    origin.owed = calls_.yields_records(origin.handle);
  } else if (kind == CallKind::kernel_launch) {
    origin.owed = true;
    if (first_launch_ns_ == 0) first_launch_ns_ = origin.leave_ns;
  }
}

void Joiner::add(cupti::Activity& activity) {
  if (activity.is_conditional()) return conditional_.add(activity);
  early_starts_.trim(activity);
  if (!conditional_.is_idle()) conditional_.add(activity);
  const Origin* origin = calls_.find(activity.correlation);
  if (origin != nullptr && origin->leave_ns == 0 && activity.timed())
    return early_.push_back(activity);
  hand_over(activity);
}

void Joiner::sweep(int64_t now_ns, int64_t settled_ns) {
  using namespace std::chrono_literals;
  // By then, work that CUPTI withholds has been read in place.
  const int64_t overdue_ns = now_ns - Duration(700ms).count();
  release_conditional(std::max(settled_ns, overdue_ns), settled_ns != 0);
  calls_.sweep(now_ns, settled_ns, output_.missing);
}

void Joiner::release_conditional(int64_t delivered_ns, bool complete) {
  conditional_.release(delivered_ns, complete, [this](cupti::Activity& kernel, const Origin* call) {
    early_starts_.trim(kernel);
    output_.launch(joined(kernel, call));
  });
}

void Joiner::give_up_conditional() {
  release_conditional();
  conditional_.give_up([this](const Origin& call) {
    if (call.recorded) output_.missing(call);
  });
}

void Joiner::release(int64_t overdue_ns) {
  std::erase_if(early_, [&](const cupti::Activity& activity) {
    const Origin* origin = calls_.find(activity.correlation);
    const bool ready = origin == nullptr || origin->leave_ns != 0 || activity.end_ns <= overdue_ns;
    if (ready) hand_over(activity);
    return ready;
  });
}

Launch Joiner::look_up(const cupti::Activity& activity) {
  Launch launch = joined(activity, calls_.find(activity.correlation));
  if (!launch.origin && activity.correlation != 0 && unwanted_.contains(activity.correlation))
    launch.origin.emplace().recorded = false;
  return launch;
}

Launch Joiner::joined(const cupti::Activity& activity, const Origin* origin) {
  if (origin == nullptr) return {activity};
  Launch launch{activity, *origin};
  if (activity.graph != 0) captured_.add_to(*launch.origin, activity.node);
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

}  // namespace gpuprofile::capture
