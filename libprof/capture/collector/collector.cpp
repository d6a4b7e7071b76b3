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

/// Between flushes, the journals are drained this often so that they stay small.
constexpr Duration tick = 20ms;
/// A buffer that CUPTI has kept for longer is read in place, so that all work which ended a second
/// before a kill is in the log.
constexpr Duration longest_withheld = 400ms;
/// More than this behind a long kernel is forced out.
constexpr size_t max_withheld_bytes = 128U << 20U;
constexpr Duration heartbeat = 10s;

Process describe(const Session& session) {
  Process process = describe_process(session.settings, session.environment);
  process.epoch_ns = session.epoch.unix_ns;
  if (session.driver) process.driver_version = session.driver->release().text();
  if (session.library) {
    process.cupti = session.library->path;
    process.cupti_version = session.library->release.text();
  }
  return process;
}

}  // namespace

Collector::Collector(Session& session, RangeTracker open_ranges)
    : session_(session),
      process_(describe(session)),
      log_(session.settings.log, session.environment, process_, session.notifier()),
      pipeline_(session, log_, std::move(open_ranges)),
      schedule_(session.settings.trace, session.window, session.epoch, session.notifier()) {}

void Collector::run() {
  const Duration interval = session_.settings.log.flush;
  int64_t next_flush_ns = 0;
  int64_t next_count_ns = 0;
  int64_t next_census_ns = 0;
  int64_t ticked_ns = monotonic_ns();
  while (!session_.ending) {
    session_.mailbox.wakeup.wait(std::min(tick, interval));
    session_.mailbox.wakeup.lower();
    if (has_cupti() && pipeline_.counts_conditional() && is_due(next_count_ns, tick))
      session_.tracer->flush();
    pipeline_.drain();
    wind_down();
    const int64_t before_ns = std::exchange(ticked_ns, monotonic_ns());
    if (session_.new_graphs) session_.new_graphs->tick(Duration(ticked_ns - before_ns));
    schedule_.tick(pipeline_.joiner.graph_launches(), pipeline_.joiner.other_launches());
    share_cupti();
    report_fault();
    if (is_due(next_flush_ns, interval)) flush();
    if (is_due(next_census_ns, 200ms) && only_our_threads_remain(session_.cupti_threads)) break;
  }
  close();
}

void Collector::wind_down() {
  if (!has_cupti() || !session_.window.is_winding_down()) return;
  const int64_t now_ns = monotonic_ns();
  if (session_.counting && !session_.counting->close_batches()) return;
  // Only a graph's times can be spoilt by stopping early.
  const bool graphs = pipeline_.joiner.graph_launches() > 0;
  if (graphs) session_.tracer->flush();
  const int64_t delivered_ns =
      std::min(now_ns, graphs ? session_.tracer->withheld_since_ns() : now_ns);
  if (session_.window.may_wind_down(delivered_ns))
    between_launches([&] { session_.window.wind_down(delivered_ns); });
}

bool Collector::between_launches(const std::function<void()>& work) {
  return !pipeline_.joiner.is_launching() && session_.gate.run_between_launches(work);
}

void Collector::flush() {
  const int64_t began_ns = monotonic_ns();
  if (has_cupti()) {
    flush_cupti();
    relieve_stall();
  }
  pipeline_.recorder.tick(
      std::min(began_ns - 2 * longest_withheld.count(), pipeline_.stalls.earliest_launch_ns()));
  beat();
  log_.flush();
}

void Collector::flush_cupti() {
  const int64_t began_ns = monotonic_ns();
  session_.tracer->flush();
  const bool settled = session_.tracer->withheld_bytes() == 0;
  cupti::Withheld withheld = session_.tracer->read_withheld(longest_withheld);
  if (!withheld.finished.empty()) session_.finished(std::move(withheld.finished), 0);
  pipeline_.drain();
  pipeline_.stalls.observe(withheld.blockages);
  pipeline_.joiner.sweep(settled ? began_ns : 0);
  if (settled && Duration(began_ns - pipeline_.joiner.first_launch_ns()) > 2s) expect_records();
}

void Collector::relieve_stall() {
  StallWatch& stalls = pipeline_.stalls;
  if (!stalls.holds_too_long() && session_.tracer->withheld_bytes() < max_withheld_bytes) return;
  const StallWatch::Stall* stall = stalls.oldest();
  const std::string name(stall != nullptr ? pipeline_.lines.name_of(stall->launch.activity)
                                          : "a kernel");
  const Duration waited(stall != nullptr ? monotonic_ns() - stall->since_ns : 0);
  std::vector<Launch> untimed = force_flush();
  if (untimed.empty()) return;
  session_.notify(
      messages::forced_out({name, std::to_string(waited / 1s), std::to_string(untimed.size())}));
  stalls.give_up(std::move(untimed), UnfinishedReason::none);
}

void Collector::report_fault() {
  if (session_.fault == 0 || session_.fault_logged.raised() || !has_cupti()) return;
  const std::string names = pipeline_.stalls.give_up(force_flush(), UnfinishedReason::fault);
  session_.notify(messages::gpu_fault({session_.driver->error_name(session_.fault),
                                       names.empty() ? "work that was not traced" : names}));
  pipeline_.recorder.write_latest();
  pipeline_.drain();
  log_.flush_and_wait(500ms);
  session_.fault_logged.raise();
}

std::vector<Launch> Collector::force_flush() {
  // What CUPTI has delivered of its own accord has ended, even if it came without times.
  pipeline_.drain();
  session_.tracer->force_flush();
  return pipeline_.drain_forced();
}

void Collector::beat() {
  const bool summarising = !pipeline_.recorder.is_detailed();
  if (!is_due(next_beat_ns_,
              summarising ? std::max(heartbeat, session_.settings.log.interval) : heartbeat))
    return;
  if (log_.records() == records_at_beat_)
    log_.write(Heartbeat{pipeline_.lines.since_epoch(monotonic_ns())});
  records_at_beat_ = log_.records();
}

void Collector::share_cupti() {
  if (is_cupti_wanted() == session_.yielded.raised()) return;
  session_.yielded.raised() ? take_cupti_back() : give_cupti_up();
}

void Collector::stop_recording() {
  session_.window.set_available(false);
  wait_for_gpu(false);
  const auto switch_off = [this] { session_.window.switch_off(); };
  for (int tries_left = 20; !between_launches(switch_off); pipeline_.drain()) {
    if (--tries_left == 0) return switch_off();
    std::this_thread::sleep_for(tick);
  }
}

void Collector::give_cupti_up() {
  session_.notify(session_.epoch.note_at(monotonic_ns(), messages::paused));
  if (session_.counting) session_.counting->finish(session_.settings.log.exit_wait);
  stop_recording();
  pipeline_.finish_sampling();
  pipeline_.stalls.give_up(force_flush(), UnfinishedReason::none);
  // While their ids still hold.
  pipeline_.recorder.write_latest();
  pipeline_.lines.restart_ids();
  pipeline_.joiner.restart_ids();
  session_.tracer->unsubscribe();
  session_.yielded.raise();
}

void Collector::take_cupti_back() {
  // In this order, so that a profiler which asks just now either is seen or waits for us.
  session_.yielded.lower();
  if (is_cupti_wanted()) return session_.yielded.raise();
  try {
    session_.tracer->subscribe(session_.settings.trace.calls);
    const int64_t now_ns = monotonic_ns();
    session_.window.set_available(true);
    session_.notify(session_.epoch.note_at(now_ns, messages::resumed));
  } catch (const Failure& failure) {
    session_.notify(failure.note());
    session_.yield_until_ns = INT64_MAX;
    session_.yielded.raise();
  }
}

void Collector::wait_for_gpu(bool exiting) {
  const int64_t began_ns = monotonic_ns();
  const int64_t deadline_ns = began_ns + session_.gpu_wait().count();
  // Work inside conditional nodes has no record until it has run, so no buffer waits for it.
  std::vector<cupti::Event> marks;
  if (exiting && pipeline_.joiner.may_have_conditional_work()) {
    for (cupti::Context context : session_.contexts())
      marks.push_back(session_.driver->mark_end_of_work(context));
  }
  for (Duration pause = 100us; session_.fault == 0; pause = std::min(pause * 2, tick)) {
    std::erase_if(marks, [this](const auto& mark) { return !session_.driver->is_pending(mark); });
    session_.tracer->flush();
    // Other threads may be launching still, and their new work is not waited for.
    const bool done = marks.empty() && session_.tracer->withheld_since_ns() > began_ns;
    if (done || monotonic_ns() >= deadline_ns) return;
    pipeline_.drain();
    // So that a thread which launches on and on does not keep its buffer unfinished.
    if (pause == tick) wind_down();
    log_.flush();
    std::this_thread::sleep_for(pause);
    if (!exiting || pause < tick) continue;
    // Work that faulted never ends, and a program that did not synchronise has not been told.
    for (cupti::Context context : session_.contexts()) {
      if (const int fault = session_.driver->fault_in(context)) session_.fault = fault;
    }
  }
}

void Collector::expect_records() {
  if (pipeline_.saw_kernel() || pipeline_.joiner.first_launch_ns() == 0) return;
  if (session_.counting_excludes_tracing()) return;
  session_.notify(messages::no_records({process_.cupti_version, process_.cupti}));
}

void Collector::close() {
  const int64_t gpu_deadline_ns = monotonic_ns() + session_.settings.log.exit_wait.count();
  const bool terminated = session_.terminated.raised();
  if (session_.counting) session_.counting->finish(session_.gpu_wait());
  if (has_cupti()) {
    pipeline_.drain();
    const int64_t began_ns = monotonic_ns();
    session_.window.set_available(false);
    wait_for_gpu(true);
    pipeline_.finish_sampling();
    report_fault();
    std::vector<Launch> untimed = force_flush();
    const std::string count = std::to_string(untimed.size());
    // A program that is stopped from outside is not to blame for the work that it had queued.
    const std::string names = pipeline_.stalls.give_up(
        std::move(untimed), terminated ? UnfinishedReason::none : UnfinishedReason::exit);
    if (!names.empty()) session_.notify(messages::unfinished_at_exit({names, count}));
    if (session_.fault == 0 || session_.counting_excludes_tracing())
      pipeline_.joiner.give_up(began_ns);
    expect_records();
  }
  const std::optional<Note> conflict = unseen_conflict(session_);
  if (conflict) session_.notify(*conflict);
  if (session_.counting) session_.counting->explain_if_none_chosen();
  // In a short run the writer may not have opened the file yet, and what it says then belongs in
  // it.
  if (log_.path().empty()) log_.flush_and_wait(200ms);
  pipeline_.close();
  session_.closed.raise();

  const End end{pipeline_.lines.since_epoch(monotonic_ns()), pipeline_.recorder.totals().kernels,
                pipeline_.lost(), terminated ? "SIGTERM" : ""};
  const Duration unused(std::max<int64_t>(gpu_deadline_ns - monotonic_ns(), 0));
  const bool written = log_.close(end, Session::writer_wait, unused);
  for (const Record& record : session_.mailbox.take().records) {
    if (const auto* note = std::get_if<Note>(&record);
        note != nullptr && note->level != Level::info)
      say(note->text);
  }
  if (!written || session_.settings.log.quiet || session_.tracer == nullptr ||
      pipeline_.cuda_error() != 0)
    return;
  if (conflict) say(conflict->text);
  say(closing_line(session_, pipeline_, process_, log_).text);
}

}  // namespace gpuprofile::capture
