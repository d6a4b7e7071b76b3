#include "capture/program/listener.h"

#include <unistd.h>

#include "capture/sources/counters/counting.h"

namespace gpuprofile::capture {
namespace {

using cupti::CallKind;

constexpr uint64_t noted = 1;
constexpr uint64_t gated = 2;
constexpr uint64_t ignored = 4;

bool has_flag(uint64_t from_enter, uint64_t flag) {
  return (from_enter & ~(noted | gated | ignored)) == ProgramListener::entered &&
         (from_enter & flag) != 0;
}

}  // namespace

[[gnu::noinline]] void ProgramListener::change_window(const auto& change) {
  const bool was_open = session_.window.is_open();
  change();
  if (session_.window.is_open() == was_open || session_.ending.journals_closed.raised()) return;
  session_.journals.mine().add(monotonic_ns(), WindowChanged{.opens = !was_open});
}

void ProgramListener::annotate(const cupti::Annotation& annotation) {
  if (session_.ending.journals_closed.raised()) return;
  Journal& journal = session_.journals.mine();
  // So that the range which opens and closes the window lies inside it.
  if (trigger_ && annotation.kind == cupti::Annotation::Kind::open)
    change_window([&] { trigger_->opened(journal.thread(), annotation.key, annotation.name); });
  note_annotation(journal, annotation, session_.window.phase());
  if (session_.is_tracing() && session_.is_logging())
    session_.stacks.follow_operators(journal, annotation);
  if (trigger_ && annotation.kind == cupti::Annotation::Kind::close)
    change_window([&] { trigger_->closed(journal.thread(), annotation.key); });
}

[[gnu::noinline]] bool ProgramListener::ignore(const cupti::Call& call) {
  const bool graph = call.kind() == CallKind::graph_launch;
  const bool recording = session_.window.is_recording();
  // Whole graphs are recorded all the time.
  const bool leaves_records =
      recording || (graph && session_.settings.trace.graphs == GraphDetail::whole);
  if (session_.ending.journals_closed.raised() || !leaves_records) return false;
  session_.journals.mine().add(
      monotonic_ns(),
      CallIgnored{call.correlation, graph && recording ? call.request().graph : nullptr});
  return true;
}

[[gnu::hot]] uint64_t ProgramListener::enter(const cupti::Call& call) {
  if (session_.sampler != nullptr) {
    session_.sampler->enter(call);
    return entered;
  }
  if (call.kind() == CallKind::poll) return 0;
  if (call.kind() == CallKind::graph_launch) session_.window.admit_graph();
  // Before the window is asked, since this thread may lose its processor right after that.
  const uint64_t token = entered | (call.function->launches() ? gated : 0);
  if (has_flag(token, gated)) session_.gate.enter();
  const bool traced = session_.is_logging();
  const bool recorded = session_.window.wants_work();
  const KnownKernel* kernel =
      traced && call.kernel != nullptr ? &session_.kernels.find_launched(call.kernel) : nullptr;
  if (sources_.follow_launches) follow_context(call);
  Counting* const counting = sources_.counting;
  const bool counted = counting != nullptr && counting->enter(call, kernel, traced && recorded);
  if (counting != nullptr && !call.function->is_logged(session_.settings.trace.calls)) return token;
  if (!traced) return call.function->launches() && ignore(call) ? token | ignored : token;
  note_entry(session_, call, kernel,
             {.counted = counted,
              .recorded = recorded,
              .discarded = !recorded && session_.window.is_recording()});
  if (counted && call.kind() == CallKind::graph_launch) counting->enter_graph(call);
  return token | noted;
}

[[gnu::hot]] void ProgramListener::leave(const cupti::Call& call, uint64_t from_enter) {
  if (session_.sampler != nullptr) {
    if (from_enter == entered) session_.sampler->leave(call);
    if (call.result != 0) note_failure(call);
  } else if (call.kind() == CallKind::poll) {
    if (session_.is_logging()) note_poll(session_, call);
  } else {
    if (has_flag(from_enter, gated)) {
      // A window may have opened while the launch was under way.
      if (!has_flag(from_enter, noted | ignored)) ignore(call);
      session_.gate.leave();
    }
    if (has_flag(from_enter, noted)) note_return(session_, call, device_of_);
    if (sources_.counting != nullptr) sources_.counting->leave(call);
  }
  if (call.result != 0 && call.reports_fault()) report_fault(call.result);
  if (call.kind() == CallKind::profiler_start || call.kind() == CallKind::profiler_stop)
    change_window([&] { session_.window.set_started(call.kind() == CallKind::profiler_start); });
  // Without us, the thread would be gone.
  while (session_.ending.terminated.raised()) pause();
}

/// Under launch sampling, these are the only calls that get lines.
[[gnu::noinline]] void ProgramListener::note_failure(const cupti::Call& call) {
  if (!session_.is_logging() || (!call.function->launches() && call.kind() != CallKind::alloc))
    return;
  cupti::Call failed = call;
  // Unlike the other threads' open calls.
  failed.correlation = static_cast<uint32_t>(session_.journals.mine().thread());
  note_entry(session_, failed, Sampler::kernel_launched(), {.recorded = false});
  note_return(session_, failed, device_of_);
}

void ProgramListener::follow_context(const cupti::Call& call) const {
  if (!call.function->launches() && call.kind() != CallKind::capture_begin) return;
  if (std::exchange(session_.journals.mine().context, call.context) == call.context) return;
  for (const auto& source : sources_.all) source->context_in_use(call.context);
}

void ProgramListener::report_fault(int code) {
  int none = 0;
  if (!session_.fault.code.compare_exchange_strong(none, code)) return;
  session_.mailbox.wakeup.raise();
  session_.fault.logged.wait(std::chrono::seconds(1));
}

void ProgramListener::context_created(cupti::Context context, std::optional<Context> line) {
  if (line) session_.mailbox.post(*line);
  session_.window.set_driver_started();
  if (session_.contexts.add(context, line ? line->device : OptionalInt()))
    session_.loading.register_exit_handler();
}

void ProgramListener::context_ending(cupti::Context context) {
  for (const auto& source : sources_.all) source->context_ending(context);
  // An allocation's line does not name its context, so only a device's last one can be logged.
  const OptionalInt device = session_.contexts.remove(context);
  const Settings& settings = session_.settings;
  if (!device || !settings.trace.calls || settings.log.detail != Detail::launches ||
      !session_.window.is_open())
    return;
  session_.mailbox.post(Call{.name = "cuCtxDestroy",
                             .kind = CallType::free,
                             .start_ns = monotonic_ns() - session_.epoch.monotonic_ns,
                             .thread = session_.journals.mine().thread(),
                             .device = device});
}

void ProgramListener::code_loaded(std::string_view cubin) {
  if (sources_.counting != nullptr) sources_.counting->code_loaded(cubin);
}

void ProgramListener::observed(const cupti::Fact& fact) {
  if (!session_.ending.journals_closed.raised()) note_fact(session_, fact);
}

}  // namespace gpuprofile::capture
