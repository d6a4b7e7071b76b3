#include "capture/session.h"

#include <algorithm>
#include <cstdlib>

#include "capture/collector/collector.h"
#include "capture/collector/program_threads.h"
#include "capture/messages.h"
#include "capture/sampling/obstacles.h"
#include "cupti/counters/range_profiler.h"
#include "cupti/messages.h"
#include "cupti/nvml.h"
#include "cupti/own_calls.h"
#include "cupti/sampling/interceptor.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;

namespace {

/// Its first start holds up launches, and so must not fall among those that are profiled.
void start_nvml() {
  try {
    const cupti::Nvml nvml;
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the health watch reports it.
  }
}

}  // namespace

Session::Session(Epoch epoch, Loading loading, Environment environment)
    : state_{epoch, loading, std::move(environment)} {
  for (const Note& note : state_.settings.notes) state_.mailbox.post(note);
}

void Session::start(RangeTracker open_ranges) {
  // CUPTI starts threads of its own.
  const SignalsBlocked blocked;
  const std::set<std::string> threads_before = thread_ids();
  listener_.catch_up(open_ranges);
  try {
    start_listening();
  } catch (const Failure& failure) {
    state_.sampler = nullptr;
    state_.mailbox.post(failure.note());
  }
  start_collector(threads_before, std::move(open_ranges));
}

void Session::attach() {
  const cupti::Driver driver;
  if (const cupti::Status started = driver.start_cuda(); !started.ok())
    throw Failure(messages::cuda_failed({driver.error_name(started.code)}));
  if (state_.lasting.is_out_of_conditional_room) throw Failure(messages::no_conditional_room());
  const SignalsBlocked blocked;
  const std::set<std::string> threads_before = thread_ids();
  if (state_.settings.trace.health) start_nvml();
  state_.journals.start_afresh();
  state_.loading.set_other_profiler_aside();
  start_listening();
  state_.mailbox.post(
      state_.epoch.note_at(monotonic_ns(), messages::window_opened, "`gpuprofile.profile()`"));
  start_collector(threads_before, {});
}

void Session::detach() {
  state_.window.set_started(false);
  state_.ending.process_lives_on = true;
  end();
}

void Session::adopt(cupti::Context context) {
  if (context != nullptr && state_.contexts.claim(context)) state_.tracer->announce(context);
}

void Session::start_collector(const std::set<std::string>& threads_before,
                              RangeTracker open_ranges) {
  std::ranges::set_difference(thread_ids(), threads_before,
                              std::inserter(state_.cupti_threads, state_.cupti_threads.end()));
  state_.loading.register_exit_handler();
  start_quiet_thread("gpuprofile", [this, ranges = std::move(open_ranges)]() mutable {
    collect(std::move(ranges));
  });
}

void Session::start_listening() {
  const Settings& settings = state_.settings;
  state_.driver = std::make_unique<cupti::Driver>();
  bool samples = settings.trace.asks_for_sampling();
  if (const std::string_view why = samples ? obstacle_to_sampling(state_) : ""; !why.empty()) {
    state_.mailbox.post(messages::traced_in_full({why}));
    samples = false;
  }
  const bool needs_cupti = !samples || !state_.loading.intercepts;
  if (needs_cupti) state_.library = cupti::open_library(settings.cupti, state_.driver->release());
  state_.stacks.look_for_runtimes();
  sources_ = make_sources(state_);
  if (samples) state_.sampler = new Sampler(state_);
  if (needs_cupti) return subscribe();
  state_.window.set_started(settings.trace.start == 0ns);
  state_.window.set_available(true);
  cupti::intercept_for({&listener_, &state_.window.wants_work_flag(), Sampler::enter_quickly,
                        Sampler::leave_quickly, ProgramListener::entered});
}

void Session::subscribe() {
  using enum cupti::Purpose;
  const Settings& settings = state_.settings;
  const cupti::Purpose purpose = state_.sampler != nullptr      ? sampling
                                 : sources_.counting != nullptr ? counting
                                                                : tracing;
  // Kept even if it cannot subscribe, since CUPTI may have its callbacks by then.
  static auto* const tracer = new cupti::Tracer(
      *state_.library, state_.loading.relay != nullptr ? *state_.loading.relay : listener_);
  tracer->set_purpose(purpose);
  if (purpose == counting && cupti::counting_excludes_tracing(*state_.library) &&
      (tracer->has_recorded() || state_.loading.cupti_was_lent))
    throw Failure(messages::counters_after_tracing({state_.library->release.text()}));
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
