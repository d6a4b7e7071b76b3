#include "capture/program/call_notes.h"

#include <unwind.h>

#include "base/clock.h"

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

struct Frames {
  std::array<uintptr_t, 96> addresses;
  size_t count = 0;

  std::string_view text() const { return as_text(std::span(addresses).first(count)); }
};

Frames take_stack() {
  Frames frames;
  // The C library's backtrace() would load libgcc_s into the program.
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        auto& [addresses, count] = *static_cast<Frames*>(argument);
        addresses.at(count++) = _Unwind_GetIP(context);
        return count < addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &frames);
  return frames;
}

[[gnu::noinline]] void note_entry_and_stack(Journal& journal, const CallEntered& entered,
                                            const StackTaken& event) {
  const Frames frames = take_stack();
  // Only now, so that unwinding is not part of the call's time.
  const int64_t now_ns = monotonic_ns();
  journal.add(now_ns, entered);
  journal.add(now_ns, event, frames.text());
}

}  // namespace

[[gnu::hot]] void note_entry(Journal& journal, const cupti::Call& call, const KnownKernel* kernel,
                             const TraceSettings& settings, CallEntered entered) {
  const cupti::LaunchRequest request = call.request();
  entered.request = {call.function, request.stream, kernel,
                     kernel != nullptr ? request.function : request.graph};
  entered.correlation = call.correlation;
  journal.polls = {};
  if (const OptionalInt launch = launch_for_stack(kernel, settings.stack_every))
    return note_entry_and_stack(journal, entered, {kernel, call.correlation, *launch == 0});
  journal.add(monotonic_ns(), entered);
}

[[gnu::hot]] void note_return(Journal& journal, const cupti::Call& call,
                              const DeviceOf& device_of) {
  const int64_t now_ns = monotonic_ns();
  const CallLeft left{call.correlation, call.result};
  const auto read_allocation = call.function->read_allocation;
  if (call.result == 0 && read_allocation == nullptr) return journal.add(now_ns, left);

  CallLeft::Details details{.launch = call.request()};
  if (read_allocation != nullptr) {
    details.allocation = read_allocation(call.parameters, call.result == 0);
    if (!details.allocation.device) details.allocation.device = device_of(call.context);
  }
  journal.add(now_ns, left, as_text(std::span(&details, 1)));
}

[[gnu::noinline]] void note_first_stack(Journal& journal, const KnownKernel& kernel,
                                        const TraceSettings& settings) {
  if (settings.stack_every == 0 || !kernel.traced) return;
  journal.add(monotonic_ns(), StackTaken{.kernel = &kernel, .first = true}, take_stack().text());
}

void note_annotation(Journal& journal, const cupti::Annotation& annotation, uint32_t phase) {
  const std::string_view name = annotation.name.substr(0, Journal::max_text_bytes);
  const Annotated event{annotation.kind, annotation.key, phase, static_cast<uint32_t>(name.size())};
  if (annotation.payload.empty()) return journal.add(monotonic_ns(), event, name);
  journal.add(monotonic_ns(), event, std::string(name).append(annotation.payload));
}

void note_poll(Journal& journal, const cupti::Call& call) {
  // Allocators ask about a few events in passing. A thread that waits asks again and again.
  constexpr int64_t fewest = 8;
  constexpr Duration longest_pause = 20ms;
  Journal::Polls& polls = journal.polls;
  const int64_t now_ns = monotonic_ns();
  if (now_ns - polls.last_ns > longest_pause.count()) polls = {.first_ns = now_ns};
  polls.last_ns = now_ns;
  ++polls.count;
  if (call.not_ready()) return;
  if (polls.count >= fewest)
    journal.add(now_ns, Polled{call.function, polls.first_ns, polls.count});
  polls = {};
}

}  // namespace gpuprofile::capture
