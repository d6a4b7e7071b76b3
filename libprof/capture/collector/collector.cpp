#include "capture/collector/collector.h"

#include <thread>
#include <utility>

#include "capture/collector/last_words.h"
#include "capture/collector/program_threads.h"
#include "capture/messages.h"
#include "settings/identity.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

Process describe(const SessionState& session) {
  Process process = describe_process(session.settings, session.environment);
  process.epoch_ns = session.epoch.unix_ns;
  if (const OptionalInt start_ns = process_start_ns())
    process.start_ns = *start_ns - session.epoch.monotonic_ns;
  process.block_only = session.loading.relay != nullptr;
  if (session.driver) process.driver_version = session.driver->release().text();
  if (session.library) {
    process.cupti = session.library->path;
    process.cupti_version = session.library->release.text();
  }
  return process;
}

}  // namespace

Collector::Collector(SessionState& session, const Sources& sources, RangeTracker open_ranges)
    : session_(session),
      sources_(sources),
      process_(describe(session)),
      log_(session.settings.log, session.environment, process_, session.notifier()),
      pipeline_(session, sources, log_, std::move(open_ranges)),
      schedule_(session.settings.trace, session.window, session.epoch, session.notifier(),
                monotonic_ns()) {}

void Collector::run() {
  const Duration interval = session_.settings.log.flush;
  CuptiHolder& holder = session_.holder;
  int64_t next_flush_ns = 0;
  int64_t next_count_ns = 0;
  int64_t next_census_ns = 0;
  int64_t next_libraries_ns = 0;
  while (!session_.ending.requested) {
    const bool hurries = pipeline_.estimator && pipeline_.estimator->wants_quick_look();
    session_.mailbox.wakeup.wait(hurries ? 1ms : std::min(Flusher::tick, interval));
    session_.mailbox.wakeup.lower();
    if (holds_records() && pipeline_.counts_conditional() &&
        is_due(next_count_ns, Flusher::tick, monotonic_ns()))
      session_.tracer->flush();
    pipeline_.drain();
    if (holds_records()) flusher_.wind_down();

    const int64_t now_ns = monotonic_ns();
    // Nearly always, the program's call of dlsym has seen to that already.
    if (is_due(next_libraries_ns, 1s, now_ns)) session_.loading.hear_new_libraries();
    schedule_.tick(now_ns);
    if (holder.state() == CuptiHolder::State::requested) lend_cupti();
    if (holder.begin_reclaiming(now_ns)) reclaim_cupti(now_ns);
    if (holds_records() || pipeline_.estimator) report_fault();
    if (is_due(next_flush_ns, interval, now_ns)) flush(monotonic_ns());
    if (is_due(next_census_ns, 200ms, now_ns) && only_our_threads_remain(session_.cupti_threads))
      break;
  }
  close();
}

void Collector::flush(int64_t now_ns) {
  if (holds_records()) flusher_.flush(now_ns);
  pipeline_.settle(std::min(now_ns - 2 * Flusher::longest_withheld.count(),
                            pipeline_.stalls.earliest_launch_ns()));
  beat(now_ns);
  log_.flush();
}

void Collector::beat(int64_t now_ns) {
  const Duration least = pipeline_.recorder.is_detailed() ? 0s : session_.settings.log.interval;
  if (!is_due(next_beat_ns_, std::max<Duration>(10s, least), now_ns)) return;
  if (log_.records() == records_at_beat_)
    log_.write(Heartbeat{pipeline_.lines.since_epoch(now_ns)});
  records_at_beat_ = log_.records();
}

void Collector::report_fault() {
  if (session_.fault.code == 0 || session_.fault.logged.raised()) return;
  pipeline_.drain();
  const std::string names =
      pipeline_.estimator
          ? pipeline_.estimator->give_up(UnfinishedReason::fault)
          : pipeline_.stalls.give_up(flusher_.force_flush(), UnfinishedReason::fault);
  session_.mailbox.post(messages::gpu_fault({session_.driver->error_name(session_.fault.code),
                                             names.empty() ? "work that was not traced" : names}));
  pipeline_.recorder.write_latest();
  pipeline_.drain();
  log_.flush_and_wait(500ms);
  session_.fault.logged.raise();
}

void Collector::lend_cupti() {
  session_.mailbox.post(session_.epoch.note_at(monotonic_ns(), messages::paused));
  for (const auto& source : sources_.all) source->stop(session_.settings.log.exit_wait);
  session_.window.set_available(false);
  if (pipeline_.estimator) {
    pipeline_.drain();
    pipeline_.estimator->lose_sight();
  } else {
    stop_tracing();
  }
  session_.tracer->unsubscribe();
  if (pipeline_.estimator) session_.sampler->forget_all(/*may_be_gone=*/false);
  session_.holder.lent();
}

void Collector::stop_tracing() {
  flusher_.wait_for_gpu(/*exiting=*/false);
  flusher_.switch_off();
  for (const auto& source : sources_.all) source->leave_cupti(pipeline_.source_output());
  pipeline_.stalls.give_up(flusher_.force_flush(), UnfinishedReason::none);
  // Write the latest launches now: the other profiler may make CUPTI reuse their ids.
  pipeline_.recorder.write_latest();
  pipeline_.lines.restart_ids();
  pipeline_.joiner.restart_ids();
}

void Collector::reclaim_cupti(int64_t now_ns) {
  session_.loading.set_other_profiler_aside();
  // What calls that were under way as we let go have left.
  if (pipeline_.estimator) session_.sampler->forget_all(/*may_be_gone=*/true);
  try {
    session_.tracer->subscribe(session_.settings.trace.calls);
    session_.holder.subscribed();
    session_.window.set_available(true);
    session_.mailbox.post(session_.epoch.note_at(now_ns, messages::resumed));
  } catch (const Failure& failure) {
    session_.mailbox.post(failure.note());
    session_.holder.lent();
  }
}

void Collector::take_last_records() {
  pipeline_.drain();
  const int64_t began_ns = monotonic_ns();
  session_.window.set_available(false);
  flusher_.wait_for_gpu(/*exiting=*/true);
  const bool lives_on = session_.ending.process_lives_on;
  if (lives_on) flusher_.switch_off();
  for (const auto& source : sources_.all) source->leave_cupti(pipeline_.source_output());
  report_fault();
  std::vector<Launch> untimed = flusher_.force_flush();
  const std::string count = std::to_string(untimed.size());
  // A program that is stopped from outside is not to blame for the work that it had queued.
  const std::string names = pipeline_.stalls.give_up(
      std::move(untimed),
      session_.ending.terminated.raised() ? UnfinishedReason::none : UnfinishedReason::exit);
  const Message& unfinished =
      lives_on ? messages::unfinished_at_detach : messages::unfinished_at_exit;
  if (!names.empty()) session_.mailbox.post(unfinished({names, count}));
  if (session_.fault.code == 0 || session_.window.was_tracing_forbidden())
    pipeline_.joiner.give_up(began_ns);
  flusher_.expect_records();
  if (lives_on) session_.tracer->unsubscribe();
}

void Collector::release_contexts() {
  for (const auto& [context, device] : session_.contexts.devices()) {
    for (const auto& source : sources_.all) source->context_ending(context);
  }
}

void Collector::take_last_estimates() {
  Estimator& estimator = *pipeline_.estimator;
  session_.window.set_available(false);
  session_.sampler->stop_errands();
  pipeline_.drain();
  const int64_t deadline_ns = monotonic_ns() + session_.gpu_wait().count();
  bool has_ended = true;
  for (const auto& [context, device] : session_.contexts.devices()) {
    if (!estimator.may_have_work_in(context)) continue;
    const int64_t began_ns = monotonic_ns();
    const cupti::Event mark = session_.driver->mark_end_of_work(context);
    int64_t pending_ns = 0;
    const auto is_pending = [&] {
      return mark ? session_.driver->is_pending(mark) : estimator.has_open_brackets();
    };
    for (; is_pending() && monotonic_ns() < deadline_ns; pipeline_.drain()) {
      pending_ns = monotonic_ns();
      log_.flush();
      std::this_thread::sleep_for(200us);
    }
    const int64_t ended_ns = monotonic_ns();
    if (session_.fault.code == 0) session_.look_for_fault();
    if (is_pending()) {
      has_ended = false;
    } else if (session_.fault.code == 0) {
      estimator.saw_idle(context, began_ns, pending_ns, ended_ns);
    }
  }
  report_fault();
  pipeline_.drain();
  // A program that is stopped from outside is not to blame for the work that it had queued.
  const bool is_to_blame = !has_ended && !session_.ending.terminated.raised();
  const std::string names =
      estimator.give_up(is_to_blame ? UnfinishedReason::exit : UnfinishedReason::none);
  if (!names.empty())
    session_.mailbox.post(
        messages::unfinished_at_exit({names, std::to_string(estimator.unfinished())}));
}

void Collector::close() {
  const int64_t gpu_deadline_ns = monotonic_ns() + session_.settings.log.exit_wait.count();
  const bool terminated = session_.ending.terminated.raised();
  if (session_.ending.process_lives_on && holds_records()) release_contexts();
  for (const auto& source : sources_.all) source->stop(session_.gpu_wait());
  if (holds_records()) take_last_records();
  if (pipeline_.estimator) take_last_estimates();
  for (const auto& source : sources_.all) source->finish();
  // In a short run the writer may not have opened the file yet, and what it says then belongs in
  // it.
  if (log_.path().empty()) log_.flush_and_wait(200ms);
  pipeline_.close();
  session_.ending.journals_closed.raise();

  const End end{pipeline_.lines.since_epoch(monotonic_ns()), pipeline_.recorder.totals().kernels,
                pipeline_.lost(), terminated ? "SIGTERM" : ""};
  const Duration unused(std::max<int64_t>(gpu_deadline_ns - monotonic_ns(), 0));
  const bool written = log_.close(end, EndHandshake::writer_wait, unused);
  for (const Record& record : session_.mailbox.take().records) {
    if (const auto* note = std::get_if<Note>(&record);
        note != nullptr && note->level != Level::info)
      say(note->text);
  }
  if (!written || session_.settings.log.quiet || !session_.has_started() ||
      pipeline_.cuda_error() != 0)
    return;
  say(closing_line(session_, pipeline_, process_, log_).text);
}

}  // namespace gpuprofile::capture
