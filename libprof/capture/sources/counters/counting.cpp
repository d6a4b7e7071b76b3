#include "capture/sources/counters/counting.h"

#include <algorithm>
#include <map>

#include "capture/sources/counters/context_counter.h"
#include "capture/sources/counters/graph_counter.h"
#include "capture/sources/counters/messages.h"
#include "capture/sources/counters/shared.h"
#include "capture/sources/pc_sampling/messages.h"
#include "cupti/counters/messages.h"
#include "cupti/counters/range_profiler.h"
#include "cupti/own_calls.h"

namespace gpuprofile::capture {
namespace {

using cupti::CallKind;

/// How long a record waits for its counters while a later kernel of its batch runs.
constexpr Duration patience_with_long_kernels = std::chrono::seconds(10);

/// What `enter` began on this thread, for `leave` to end.
struct Visit {
  ContextCounter* counter = nullptr;
  bool counted = false;
};
constinit thread_local Visit visit;

/// Empty if there is none. A sampled launch is timed by serial tracing.
std::string_view obstacle_to_source(const Settings& settings, bool is_untraced) {
  if (settings.trace.graphs == GraphDetail::whole)
    return "that cannot be done with [trace] graphs = whole. Set it to nodes";
  if (!settings.counters.replay && !settings.counters.metrics.empty())
    return "it would break the rounds of [counters] replay = never. Set that to auto";
  if (is_untraced)
    return "from 13.2 on, CUPTI cannot do that in a run with counters. Run the preset `source` by "
           "itself";
  return "";
}

void tell_reach_of_budget(Chooser& chooser, std::string_view section, SharedCounting& shared) {
  const Chooser::Reach reach = chooser.reach();
  if (!chooser.has_budget() || reach.launches_chosen == 0) return;
  const int64_t percent = 100 * reach.gpu_ns_of_kernels_chosen / std::max<int64_t>(reach.gpu_ns, 1);
  Note note =
      messages::budget_reach({section, std::to_string(reach.launches_chosen),
                              std::to_string(reach.launches), std::to_string(reach.kernels_chosen),
                              std::to_string(reach.kernels), std::to_string(percent)});
  if (reach.kernels_chosen == reach.kernels) note.level = Level::info;
  shared.session.mailbox.post(std::move(note));
}

}  // namespace

struct Counting::State {
  struct Known {
    ContextCounter counter;
    GraphCounter graphs;
    int captures = 0;
    /// Whether its device is among those chosen, once that has been asked.
    std::optional<bool> chosen;

    Known(SharedCounting& common, cupti::Context context)
        : counter(common, context), graphs(common, counter) {}
  };

  /// Null for a device that is not counted on.
  Known* chosen(cupti::Context context) {
    Lock lock(mutex);
    Known& found = known(context);
    if (!found.chosen) {
      lock.unlock();
      const OptionalInt device = shared.session.tracer->device_of(context);
      lock.lock();
      found.chosen = shared.settings.counters.wants_device(device.value_or(-1));
      chose_a_device = chose_a_device.value_or(false) || *found.chosen;
    }
    return *found.chosen ? &found : nullptr;
  }

  Known& known(cupti::Context context) REQUIRES(mutex) {
    return contexts.try_emplace(context, shared, context).first->second;
  }

  std::vector<Known*> all() {
    const Lock lock(mutex);
    std::vector<Known*> every;
    every.reserve(contexts.size());
    for (auto& [context, found] : contexts) every.push_back(&found);
    return every;
  }

  void add_captures(cupti::Context context, int change) {
    const Lock lock(mutex);
    int& captures = known(context).captures;
    change = std::max(change, -captures);
    captures += change;
    shared.captures += change;
  }

  bool count(ContextCounter& counter, const cupti::Call& call, const KnownKernel& kernel) {
    Candidate launch{&kernel, call.request(), {call.correlation}};
    shared.see(launch);
    visit = {&counter, counter.begin(launch)};
    return visit.counted || launch.sighting.due;
  }

  static void let_pass(ContextCounter& counter) {
    counter.begin_uncounted();
    visit = {&counter, false};
  }

  SharedCounting shared;
  Mutex mutex;
  /// Entries are never removed, so their addresses last.
  std::map<cupti::Context, Known> contexts GUARDED_BY(mutex);
  /// Empty until a device has been used.
  std::optional<bool> chose_a_device GUARDED_BY(mutex);
  /// The collector's own: GPU time that the chooser has not been told of.
  std::unordered_map<const KnownKernel*, int64_t> gpu_ns;
};

std::unique_ptr<Source> make_counting(SessionState& session) {
  const CounterSettings& settings = session.settings.counters;
  if (!session.library || !settings.any_for_launches()) return nullptr;
  const cupti::Library& library = *session.library;
  const bool counts = !settings.metrics.empty();
  const bool is_untraced = counts && cupti::counting_excludes_tracing(library);
  const std::string_view obstacle =
      settings.source.lines ? obstacle_to_source(session.settings, is_untraced) : "";
  if (!obstacle.empty()) session.mailbox.post(messages::source_off({obstacle}));
  const bool samples = settings.source.lines && obstacle.empty();
  if (!counts && !samples) return nullptr;
  if (settings.launches.rule == LaunchChoice::Rule::budget && is_untraced) {
    session.mailbox.post(messages::budget_needs_tracing({library.release.text()}));
    return nullptr;
  }
  return std::make_unique<Counting>(session, library, samples);
}

Counting::Counting(SessionState& session, const cupti::Library& library, bool with_source)
    : state_(new State{{session, library, with_source}}) {
  SharedCounting& shared = state_->shared;
  shared.close_every_batch = [state = state_.get()] {
    for (State::Known* context : state->all()) context->counter.close_batch();
  };
  if (session.settings.counters.sampling_interval)
    shared.tell_once(messages::sampling_with_counters());
  // A kernel that has run untraced cannot be sampled later.
  session.window.trace_kernels_throughout(with_source);
  if (!shared.excludes_tracing) return;
  shared.tell_once(messages::counted_launches_only({library.release.text()}));
  session.window.forbid_tracing();
}

Counting::~Counting() = default;

bool Counting::enter(const cupti::Call& call, const KnownKernel* kernel, bool wanted) {
  // An earlier session may have ended before this thread's last call did.
  visit = {};
  if (call.kind() == CallKind::graph_change) {
    for (State::Known* context : state_->all())
      context->graphs.changed(cupti::graph_changed_by(call));
  }
  if (call.context == nullptr) return false;
  state_->shared.give_way_if_over();
  if (call.kind() == CallKind::capture_begin) {
    state_->add_captures(call.context, 1);
    state_->shared.close_every_batch();
  }
  State::Known* context = state_->chosen(call.context);
  if (context == nullptr) return false;
  switch (call.kind()) {
    case CallKind::kernel_launch:
      if (wanted && kernel != nullptr && kernel->traced)
        return state_->count(context->counter, call, *kernel);
      break;
    case CallKind::graph_launch:
      if (wanted) return true;
      break;
    case CallKind::copy:
    case CallKind::memset:
      if (context->counter.is_sampling()) return false;
      if (!cupti::counts_copies(state_->shared.library, context->counter.replays())) return false;
      break;
    // Closing the batch later would wait for as long as the stream does.
    case CallKind::host_function:
    case CallKind::stream_hold:
      break;
    case CallKind::stream_join:
      if (state_->all().size() == 1) return false;
      break;
    default:
      return false;
  }
  State::let_pass(context->counter);
  return false;
}

void Counting::enter_graph(const cupti::Call& call) {
  State::Known* context = state_->chosen(call.context);
  const bool is_emptied = context->graphs.count(call);
  state_->shared.give_way_if_over();
  if (!is_emptied || !context->counter.is_sampling()) State::let_pass(context->counter);
}

void Counting::leave(const cupti::Call& call) {
  if (const Visit begun = std::exchange(visit, {}); begun.counted) {
    begun.counter->end_counted(call.result == 0 || call.reports_fault());
  } else if (begun.counter != nullptr) {
    begun.counter->end_uncounted();
  }
  if (call.context == nullptr) return;
  const bool never_began = call.kind() == CallKind::capture_begin && call.result != 0;
  const bool ended = call.kind() == CallKind::capture_end && cupti::capture_has_ended(call.result);
  if (never_began || ended) state_->add_captures(call.context, -1);
  if (call.result == 0 && call.function->instantiates() && !state_->shared.finished) {
    if (State::Known* context = state_->chosen(call.context)) context->graphs.instantiated(call);
  }
}

void Counting::code_loaded(std::string_view cubin) {
  if (state_->shared.samples) state_->shared.code.add(cubin);
}

void Counting::context_ending(cupti::Context context) {
  Lock lock(state_->mutex);
  State::Known& ending = state_->known(context);
  ending.chosen.reset();
  state_->shared.captures -= std::exchange(ending.captures, 0);
  lock.unlock();
  if (!state_->shared.finished) ending.graphs.forget_all();
  ending.counter.retire();
}

bool Counting::identify(cupti::Activity& activity) {
  return state_->shared.ledger.identify(activity);
}

int64_t Counting::lost_nodes() const { return state_->shared.lost_nodes; }

void Counting::weigh(const KnownKernel& kernel, int64_t gpu_ns) {
  if (state_->shared.has_budget()) state_->gpu_ns[&kernel] += gpu_ns;
}

void Counting::hold(Launch launch) {
  state_->shared.explain(launch.activity);
  state_->shared.ledger.hold(std::move(launch));
}

void Counting::release(bool at_once,
                       const std::function<void(const Launch&, const Counts&)>& emit) {
  SharedCounting& shared = state_->shared;
  const Duration patience =
      shared.finished || at_once ? Duration::zero() : patience_with_long_kernels;
  if (shared.ledger.release(patience, emit)) shared.tell_once(messages::uncounted_unread());
}

void Counting::poll(const SourceOutput& out) {
  SharedCounting& shared = state_->shared;
  shared.chooser.add_gpu_time(state_->gpu_ns);
  shared.source_chooser.add_gpu_time(std::exchange(state_->gpu_ns, {}));
  for (State::Known* context : state_->all()) {
    const KnownKernel* kernel = context->counter.held_for(patience_with_long_kernels);
    if (kernel == nullptr) continue;
    const bool has_own_choice =
        context->counter.is_sampling() && shared.settings.counters.source.kernels;
    shared.session.mailbox.post(messages::counted_launch_hangs(
        {kernel->name, has_own_choice ? "source" : "counters", kernel->name}));
  }
  if (shared.chooser.overflowed() || shared.source_chooser.overflowed())
    shared.tell_once(messages::uncounted_shapes({std::to_string(Chooser::max_shapes)}));
  // The next launch closes an open batch, as any uncounted one does, or else its watcher will.
  if (!out.log_is_full || !shared.chooser.stop()) return;
  shared.source_chooser.stop();
  shared.hindered = true;
  shared.has_outcome = true;
  shared.tell_once(messages::counting_stopped());
}

bool Counting::pause(Duration patience) {
  const int64_t deadline_ns = monotonic_ns() + patience.count();
  return std::ranges::all_of(state_->all(), [&](State::Known* context) {
    return context->counter.close_batch_by(deadline_ns);
  });
}

void Counting::stop(Duration patience) {
  const cupti::OwnCalls own;
  const int64_t deadline_ns = monotonic_ns() + patience.count();
  state_->shared.finished = true;
  for (State::Known* context : state_->all()) context->counter.close_batch_by(deadline_ns);
}

void Counting::finish() {
  SharedCounting& shared = state_->shared;
  const auto explain = [&](Chooser& chooser, std::string_view section) {
    const Chooser::Obstacle obstacle = chooser.obstacle();
    if (obstacle == Chooser::Obstacle::filter)
      shared.tell_once(messages::nothing_counted({section, "kernels"}));
    if (obstacle == Chooser::Obstacle::budget)
      shared.tell_once(messages::too_short_for_budget({section}));
    tell_reach_of_budget(chooser, section, shared);
    return obstacle != Chooser::Obstacle::none;
  };
  explain(shared.source_chooser, "source");
  if (explain(shared.chooser, "counters")) shared.has_outcome = true;
  if (!shared.has_outcome && shared.spread_passes > 0) {
    shared.tell_once(messages::too_few_to_spread({std::to_string(shared.spread_passes + 1)}));
  } else if (!shared.has_outcome && shared.ran_beside_capture) {
    shared.tell_once(messages::only_beside_captures());
  }
  const Lock lock(state_->mutex);
  if (state_->chose_a_device == false)
    shared.tell_once(messages::nothing_counted({"counters", "devices"}));
}

}  // namespace gpuprofile::capture
