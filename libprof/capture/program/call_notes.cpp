#include "capture/program/call_notes.h"

#include "base/clock.h"
#include "capture/stacks/native_stacks.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

/// Which launch of the kernel this is, from 0, if its stack is wanted.
OptionalInt launch_for_stack(const KnownKernel* kernel, int64_t every) {
  if (every == 0 || kernel == nullptr || !kernel->traced) return {};
  // Only read, as a rule, so that threads do not fight over the counter.
  if (every == INT64_MAX && kernel->launches.load(std::memory_order_relaxed) > 0) return {};
  const int64_t launch = kernel->launches.fetch_add(1, std::memory_order_relaxed);
  return launch % every == 0 ? OptionalInt(launch) : std::nullopt;
}

using For = StackTaker::For;

[[gnu::noinline]] std::vector<uintptr_t> unwind_for_kernel(SessionState& session) {
  session.stacks.look_for_runtimes();
  return unwind();
}

[[gnu::hot]] StackNote stack_of(SessionState& session, Journal& journal, const cupti::Call& call) {
  using enum cupti::CallKind;
  const cupti::DriverFunction& function = *call.function;
  // Some copies wait, and which is not known until they have run.
  if (function.is<wait, alloc, free, copy>()) return session.stacks.take(journal, For::other_call);
  return session.stacks.take(journal, For::launch);
}

}  // namespace

[[gnu::hot]] void note_entry(SessionState& session, const cupti::Call& call,
                             const KnownKernel* kernel, CallEntered entered) {
  Journal& journal = session.journals.mine();
  const cupti::LaunchRequest request = call.request();
  entered.request = {call.function, request.stream, kernel,
                     kernel != nullptr ? request.function : request.graph};
  entered.correlation = call.correlation;
  journal.polls = {};
  const OptionalInt launch = launch_for_stack(kernel, session.settings.trace.stack_every);
  const std::vector native = launch ? unwind_for_kernel(session) : std::vector<uintptr_t>();
  const StackNote stack = stack_of(session, journal, call);
  // Only now, so that taking stacks is not part of the call's time.
  const int64_t now_ns = monotonic_ns();
  StackTaker::entered(journal, now_ns, call.function->launches());
  journal.add(now_ns, entered, as_text(stack));
  if (launch)
    journal.add(now_ns, StackTaken{kernel, call.correlation, *launch == 0},
                as_text(std::span(native)));
}

[[gnu::hot]] void note_return(SessionState& session, const cupti::Call& call,
                              const DeviceOf& device_of) {
  const int64_t now_ns = monotonic_ns();
  Journal& journal = session.journals.mine();
  session.stacks.left(journal, now_ns);
  const CallLeft left{call.correlation, call.result};
  const auto read_allocation = call.function->read_allocation;
  if (call.result == 0 && read_allocation == nullptr) {
    journal.add(now_ns, left);
    return;
  }

  CallLeft::Details details{.launch = call.request()};
  if (read_allocation != nullptr) {
    details.allocation = read_allocation(call.parameters, call.result == 0);
    if (!details.allocation.device) details.allocation.device = device_of(call.context);
  }
  journal.add(now_ns, left, as_text(std::span(&details, 1)));
}

void note_first_stack(SessionState& session, const KnownKernel& kernel) {
  if (session.settings.trace.stack_every == 0 || !kernel.traced) return;
  const std::vector native = unwind_for_kernel(session);
  session.journals.mine().add(monotonic_ns(), StackTaken{.kernel = &kernel, .first = true},
                              as_text(std::span(native)));
}

void note_fact(SessionState& session, const cupti::Fact& fact) {
  Journal& journal = session.journals.mine();
  const auto* node = std::get_if<cupti::NodeCreated>(&fact);
  const bool has_stack = (node != nullptr && node->original == 0) ||
                         std::holds_alternative<cupti::GraphMemoryChanged>(fact);
  const StackNote stack = has_stack ? session.stacks.take(journal, For::launch) : StackNote();
  journal.add(monotonic_ns(), fact, as_text(stack));
}

void note_annotation(Journal& journal, const cupti::Annotation& annotation, uint32_t phase) {
  const std::string_view name = annotation.name.substr(0, Journal::max_text_bytes);
  const Annotated event{annotation.kind, annotation.key, phase, static_cast<uint32_t>(name.size())};
  if (annotation.payload.empty()) {
    journal.add(monotonic_ns(), event, name);
  } else {
    journal.add(monotonic_ns(), event, std::string(name).append(annotation.payload));
  }
}

void note_poll(SessionState& session, const cupti::Call& call) {
  // Allocators ask about a few events in passing. A thread that waits asks again and again.
  constexpr int64_t fewest = 8;
  constexpr Duration longest_pause = 20ms;
  Journal& journal = session.journals.mine();
  Journal::Polls& polls = journal.polls;
  const int64_t now_ns = monotonic_ns();
  if (now_ns - polls.last_ns > longest_pause.count()) polls = {.first_ns = now_ns};
  polls.last_ns = now_ns;
  ++polls.count;
  if (call.not_ready()) return;
  if (polls.count >= fewest) {
    const StackNote stack = session.stacks.take(journal, For::other_call);
    journal.add(now_ns, Polled{call.function, polls.first_ns, polls.count}, as_text(stack));
  }
  polls = {};
}

}  // namespace gpuprofile::capture
