#include "capture/session.h"

#include <algorithm>
#include <cstdlib>

#include "capture/collector/collector.h"
#include "capture/collector/program_threads.h"
#include "capture/messages.h"
#include "cupti/messages.h"
#include "cupti/own_calls.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;

Session::Session(Epoch epoch, Loading loading) : state_{epoch, loading} {
  const Settings& settings = state_.settings;
  for (const Note& note : settings.notes) state_.mailbox.post(note);
  if (settings.trace.has_duty_cycle())
    state_.new_graphs.emplace(state_.window, settings.trace.traced_share());
}

void Session::start(RangeTracker open_ranges) {
  // CUPTI starts threads of its own.
  const SignalsBlocked blocked;
  const std::set<std::string> threads_before = thread_ids();
  listener_.catch_up(open_ranges);
  try {
    start_tracing();
  } catch (const Failure& failure) {
    state_.mailbox.post(failure.note());
  }
  std::ranges::set_difference(thread_ids(), threads_before,
                              std::inserter(state_.cupti_threads, state_.cupti_threads.end()));
  state_.loading.register_exit_handler();
  start_quiet_thread("gpuprofile", [this, ranges = std::move(open_ranges)]() mutable {
    collect(std::move(ranges));
  });
}

void Session::start_tracing() {
  const Settings& settings = state_.settings;
  state_.driver = std::make_unique<cupti::Driver>();
  state_.library = cupti::open_library(settings.cupti, state_.driver->release());
  sources_ = make_sources(state_);
  // Kept even if it cannot subscribe, since CUPTI may have its callbacks by then.
  static auto* const tracer =
      new cupti::Tracer(*state_.library, listener_, sources_.counting != nullptr);
  if (!state_.loading.cupti_taken) tracer->subscribe(settings.trace.calls);
  state_.tracer = tracer;
  state_.window.set_started(settings.trace.start == 0ns);
  if (state_.loading.cupti_taken) {
    state_.mailbox.post(state_.epoch.note_at(monotonic_ns(), messages::paused));
    state_.holder.lent();
  } else {
    state_.holder.subscribed();
    state_.window.set_available(true);
  }
}

void Session::collect(RangeTracker open_ranges) {
  const cupti::OwnCalls own;
  bool program_is_gone = false;
  try {
    Collector(state_, sources_, std::move(open_ranges)).run();
    program_is_gone = !state_.ending.requested;
  } catch (const std::exception& error) {
    say(messages::internal_error({error.what()}).text);
  }
  state_.holder.closed();
  for (Wakeup* answer : {&state_.ending.journals_closed, &state_.fault.logged, &state_.ending.done})
    answer->raise();
  // As the program's last thread would have, had it been the last.
  if (program_is_gone) std::exit(0);
}

void Session::end() {
  state_.ending.requested = true;
  state_.mailbox.wakeup.raise();
  state_.ending.done.wait(longest_gpu_wait() + EndHandshake::writer_wait + 1s);
  // If the deadline has passed, later exit handlers must not wait for it again.
  state_.ending.done.raise();
}

void Session::yield() {
  if (!state_.holder.request()) return;
  state_.mailbox.wakeup.raise();
  state_.holder.wait_until_lent(longest_gpu_wait() + 1s);
}

}  // namespace gpuprofile::capture
