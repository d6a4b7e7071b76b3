#include "capture/session.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "capture/collector/collector.h"
#include "capture/collector/program_threads.h"
#include "capture/messages.h"
#include "capture/program/call_notes.h"
#include "capture/sources/counters/messages.h"
#include "cupti/counters/range_profiler.h"
#include "cupti/messages.h"
#include "cupti/own_calls.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;
using cupti::CallKind;

/// From `enter` to `leave`, with the flags below. A call that was under way when we subscribed
/// brings any other number.
constexpr uint64_t entered = 0x6770'7570'726F'6600;
constexpr uint64_t noted = 1;
constexpr uint64_t gated = 2;
constexpr uint64_t ignored = 4;

bool has_flag(uint64_t from_enter, uint64_t flag) {
  return (from_enter & ~(noted | gated | ignored)) == entered && (from_enter & flag) != 0;
}

}  // namespace

Session::Session(Epoch start, Host loaded_by)
    : epoch(start),
      host(loaded_by),
      window(settings.trace, [this](const cupti::Recording& recording) {
        if (tracer != nullptr) tracer->record(recording);
      }) {
  for (const Note& note : settings.notes) mailbox.post(note);
  if (!settings.trace.range.empty()) trigger_.emplace(settings.trace.range, window);
  if (settings.trace.is_sampled()) new_graphs.emplace(window, settings.trace.traced_share());
}

void Session::start(RangeTracker open_ranges) {
  // CUPTI starts threads of its own.
  const SignalsBlocked blocked;
  const std::set<std::string> threads_before = thread_ids();
  if (trigger_) open_ranges.for_each_open([&](auto... range) { trigger_->opened(range...); });
  try {
    start_tracing();
  } catch (const Failure& failure) {
    notify(failure.note());
  }
  std::ranges::set_difference(thread_ids(), threads_before,
                              std::inserter(cupti_threads, cupti_threads.end()));
  host.register_exit_handler();
  start_quiet_thread("gpuprofile", [this, ranges = std::move(open_ranges)]() mutable {
    collect(std::move(ranges));
  });
}

void Session::start_tracing() {
  driver = std::make_unique<cupti::Driver>();
  library = cupti::open_library(settings.cupti, driver->release());
  if (settings.counters.any()) start_counters();
  // Kept even if it cannot subscribe, since CUPTI may have its callbacks by then.
  static auto* const candidate = new cupti::Tracer(*library, *this, counting != nullptr);
  if (host.cupti_taken) {
    notify(epoch.note_at(monotonic_ns(), messages::paused));
    yield_until_ns = INT64_MAX;
    yielded.raise();
  } else {
    candidate->subscribe(settings.trace.calls);
  }
  tracer = candidate;
  window.set_started(settings.trace.start == 0ns);
  window.set_available(!host.cupti_taken);
}

void Session::start_counters() {
  const Counting::Hooks hooks{
      .post = [this](Record record) { mailbox.post(std::move(record)); },
      .post_activity = [this](const cupti::Activity& activity) { finished({activity}, 0); },
      .device_of = [this](cupti::Context context) { return tracer->device_of(context); },
      .libraries_loaded = host.register_exit_handler,
      .allow_tracing = [this] { window.allow_tracing(); }};
  if (settings.counters.metrics.empty()) {
    sampling = std::make_unique<Sampling>(settings.counters, *library, window, hooks);
  } else if (settings.counters.launches.rule == LaunchChoice::Rule::budget &&
             cupti::counting_excludes_tracing(*library)) {
    notify(messages::budget_needs_tracing({library->release.text()}));
  } else {
    counting = std::make_unique<Counting>(settings, *library, kernels, window, hooks);
    if (counting->excludes_tracing()) window.forbid_tracing();
  }
}

void Session::collect(RangeTracker open_ranges) {
  const cupti::OwnCalls own;
  bool program_is_gone = false;
  try {
    Collector(*this, std::move(open_ranges)).run();
    program_is_gone = !ending;
  } catch (const std::exception& error) {
    say(messages::internal_error({error.what()}).text);
  }
  for (Wakeup* answer : {&closed, &fault_logged, &yielded, &ended_}) answer->raise();
  // As the program's last thread would have, had it been the last.
  if (program_is_gone) std::exit(0);
}

void Session::end() {
  ending = true;
  mailbox.wakeup.raise();
  ended_.wait(longest_gpu_wait() + writer_wait + 1s);
  // If the deadline has passed, later exit handlers must not wait for it again.
  ended_.raise();
}

void Session::yield() {
  if (tracer == nullptr) return;
  yield_until_ns = INT64_MAX;
  mailbox.wakeup.raise();
  yielded.wait(longest_gpu_wait() + 1s);
}

void Session::resume() {
  // A profiler that has unsubscribed often goes on to shut CUPTI down.
  if (yielded.raised()) yield_until_ns = monotonic_ns() + Duration(100ms).count();
}

[[gnu::noinline]] void Session::change_window(const auto& change) {
  const bool was_open = window.is_open();
  change();
  if (window.is_open() == was_open || closed.raised()) return;
  journals.mine().add(monotonic_ns(), WindowChanged{.opens = !was_open});
}

void Session::annotate(const cupti::Annotation& annotation) {
  if (closed.raised()) return;
  Journal& journal = journals.mine();
  // So that the range which opens and closes the window lies inside it.
  if (trigger_ && annotation.kind == cupti::Annotation::Kind::open)
    change_window([&] { trigger_->opened(journal.thread(), annotation.key, annotation.name); });
  note_annotation(journal, annotation, window.phase());
  if (trigger_ && annotation.kind == cupti::Annotation::Kind::close)
    change_window([&] { trigger_->closed(journal.thread(), annotation.key); });
}

[[gnu::noinline]] bool Session::ignore(const cupti::Call& call) {
  const bool graph = call.kind() == CallKind::graph_launch;
  const bool recording = window.is_recording();
  // Whole graphs are recorded all the time.
  const bool leaves_records = recording || (graph && settings.trace.graphs == GraphDetail::whole);
  if (closed.raised() || !leaves_records) return false;
  journals.mine().add(
      monotonic_ns(),
      CallIgnored{call.correlation, graph && recording ? call.request().graph : nullptr});
  return true;
}

[[gnu::hot]] uint64_t Session::enter(const cupti::Call& call) {
  if (call.kind() == CallKind::poll) return 0;
  if (call.kind() == CallKind::graph_launch) window.admit_graph();
  const bool traced = window.is_open() && !closed.raised();
  const bool recorded = call.kind() == CallKind::graph_launch && traced && new_graphs
                            ? new_graphs->wants_work(call.request().graph)
                            : window.wants_work();
  const KnownKernel* kernel =
      traced && call.kernel != nullptr ? &kernels.find_launched(call.kernel) : nullptr;
  if (sampling) sampling->enter(call);
  const bool counted = counting && counting->enter(call, kernel, traced && recorded);
  if (counting && !call.function->is_logged(settings.trace.calls)) return entered;
  const uint64_t token = entered | (!recorded && call.function->launches() ? gated : 0);
  if (has_flag(token, gated)) gate.enter();
  if (!traced) return call.function->launches() && ignore(call) ? token | ignored : token;
  note_entry(journals.mine(), call, kernel, settings.trace,
             {.counted = counted,
              .recorded = recorded,
              .discarded = !recorded && window.is_winding_down()});
  if (counted && call.kind() == CallKind::graph_launch) counting->enter_graph(call);
  return token | noted;
}

[[gnu::hot]] void Session::leave(const cupti::Call& call, uint64_t from_enter) {
  if (call.kind() == CallKind::poll) {
    if (window.is_open() && !closed.raised()) note_poll(journals.mine(), call);
  } else {
    if (has_flag(from_enter, gated)) {
      // A window may have opened while the launch was under way.
      if (!has_flag(from_enter, noted | ignored)) ignore(call);
      gate.leave();
    }
    if (has_flag(from_enter, noted)) note_return(journals.mine(), call, *tracer);
    if (counting) counting->leave(call);
  }
  if (call.result != 0 && call.reports_fault()) report_fault(call.result);
  if (call.kind() == CallKind::profiler_start || call.kind() == CallKind::profiler_stop)
    change_window([&] { window.set_started(call.kind() == CallKind::profiler_start); });
  // Without us, the thread would be gone.
  while (terminated.raised()) pause();
}

Duration Session::gpu_wait() const {
  return terminated.raised() ? std::min<Duration>(settings.log.exit_wait, 100ms)
                             : settings.log.exit_wait;
}

void Session::report_fault(int code) {
  int none = 0;
  if (!fault.compare_exchange_strong(none, code)) return;
  mailbox.wakeup.raise();
  // Programs often abort as soon as they see the error.
  fault_logged.wait(1s);
}

void Session::context_created(cupti::Context context, std::optional<Context> line) {
  if (line) mailbox.post(*line);
  window.set_driver_started();
  const std::scoped_lock lock(contexts_mutex_);
  if (contexts_.empty()) host.register_exit_handler();
  contexts_[context] = line ? line->device : OptionalInt();
}

void Session::context_ending(cupti::Context context) {
  if (counting) counting->context_ending(context);
  const std::scoped_lock lock(contexts_mutex_);
  const auto ended = contexts_.extract(context);
  const OptionalInt device = ended ? ended.mapped() : OptionalInt();
  // An allocation's line does not name its context, so only a device's last one can be logged.
  const bool last =
      std::ranges::none_of(contexts_, [&](const auto& each) { return each.second == device; });
  if (!device || !last || !settings.trace.calls || settings.log.detail != Detail::launches ||
      !window.is_open())
    return;
  mailbox.post(Call{.name = "cuCtxDestroy",
                    .kind = CallType::free,
                    .start_ns = monotonic_ns() - epoch.monotonic_ns,
                    .thread = journals.mine().thread(),
                    .device = device});
}

std::set<cupti::Context> Session::contexts() {
  const std::scoped_lock lock(contexts_mutex_);
  std::set<cupti::Context> all;
  for (const auto& [context, device] : contexts_) all.insert(context);
  return all;
}

void Session::observed(const cupti::Fact& fact) {
  if (!closed.raised()) journals.mine().add(monotonic_ns(), fact);
}

}  // namespace gpuprofile::capture
