#include "capture/collector/estimates/estimator.h"

#include "cupti/sampling/queries.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;

Estimator::Estimator(SessionState& session, Log& log, LaunchLines& lines, Recorder& recorder,
                     RangeTracker& ranges, CallStacks& stacks)
    : session_(session),
      log_(log),
      lines_(lines),
      recorder_(recorder),
      ranges_(ranges),
      stacks_(stacks),
      odds_(session.settings.trace.sampling_budget()) {
  recorder.summariser().before_writing([this] { close_period(); });
}

bool Estimator::add(int64_t thread, const HostEvent& event) {
  if (const auto* launch = std::get_if<Launched>(&event.what)) {
    add_launch(thread, event, *launch);
    return true;
  }
  const auto* call = std::get_if<StreamCall>(&event.what);
  if (call != nullptr) lanes_.add(thread, event.time_ns, *call);
  return call != nullptr;
}

bool Estimator::is_wanted(const Work& work) const {
  if (work.kernel != nullptr) return work.kernel->traced;
  return work.kind == OperationKind::graph || session_.settings.trace.copies;
}

Model& Estimator::model_of(Launcher& launcher) {
  if (launcher.number >= models_.size()) models_.resize(launcher.number + 1);
  std::unique_ptr<Model>& model = models_[launcher.number];
  if (!model) {
    const auto wanted = [this](const Work& work) { return is_wanted(work); };
    model = std::make_unique<Model>(
        launcher, launcher.work.empty() || std::ranges::any_of(launcher.work, wanted));
  }
  return *model;
}

void Estimator::add_launch(int64_t thread, const HostEvent& event, const Launched& launch) {
  Lane& lane = lanes_.queue_on(launch.stream, launch.place->context);
  Model* const model = launch.launcher != nullptr ? &model_of(*launch.launcher) : nullptr;
  Sighting seen{
      ++last_id_,    launch.launcher,         thread,
      event.time_ns, ranges_.open_on(thread), stacks_.of(thread, event, /*launches=*/false)};
  const KnownKernel* kernel = model != nullptr ? model->launcher.whole().kernel : nullptr;
  if (kernel != nullptr && kernel->communicates)
    seen.collectives = lines_.collectives.calls.take(thread);
  if (seen.collectives) lines_.collectives.count(*seen.collectives);
  std::shared_ptr<Bracketed> bracketed;
  if (launch.bracket != nullptr) {
    bracketed = std::make_shared<Bracketed>(
        Bracketed{seen, model, launch.size, launch.place->stopwatch, *launch.bracket,
                  lane.position() + (model != nullptr ? 1 : 0), lane.last_position});
    lane.open_brackets.push_back(bracketed);
  }
  if (model == nullptr) return;
  ++model->launches_since_bracket;
  if (bracketed) {
    ++model->open_brackets;
    bracketed->stands_for = std::exchange(model->launches_since_bracket, 0);
  }
  kernel_launches_ += model->launcher.is_graph || model->launcher.work.front().kernel != nullptr;
  odds_.count(*model);
  if (model->is_wanted) hangs_.saw(seen);
  recorder_.summariser().saw_launch();
  lane.add_launch(std::move(seen), *model, launch.size, ledgers_[launch.place->device],
                  std::move(bracketed));
}

void Estimator::judge_ending(Model& model, const cupti::BracketReading& reading) const {
  using enum Launcher::Ending;
  // A kernel that waits for other work is one that communicates, or else it runs for long.
  constexpr Duration brief = 2ms;
  const auto communicates = [](const Work& work) {
    return work.kernel != nullptr && work.kernel->communicates;
  };
  const Duration took(reading.gpu_ns.value_or(reading.end.after_ns - reading.start.by_ns));
  std::atomic<Launcher::Ending>& ending = model.launcher.ending;
  if (ending == unknown) ending = by_itself;
  if (ending == by_itself && lanes_.have_shared_queues() &&
      (took > brief || std::ranges::any_of(model.launcher.work, communicates)))
    ending = in_doubt;
}

void Estimator::read_brackets(Lane& lane, int64_t now_ns) {
  // They end in order, so only the first that is still open is worth a look.
  for (; !lane.open_brackets.empty(); lane.open_brackets.pop_front()) {
    Bracketed& bracketed = *lane.open_brackets.front();
    cupti::BracketReading& reading = bracketed.reading =
        bracketed.stopwatch.read(bracketed.bracket);
    Model* const model = bracketed.model;
    if (reading.start.by_ns != 0)
      lane.confirm(bracketed.position - (model != nullptr ? 1 : 0), reading.start.by_ns);
    if (!reading.closed) {
      wants_quick_look_ |= reading.is_watched && Duration(now_ns - bracketed.launch.enter_ns) < 2s;
      return;
    }
    if (model == nullptr) continue;
    --model->open_brackets;
    ++model->closed_brackets;
    if (reading.end.by_ns == 0) continue;
    reading.end.by_ns = std::min(reading.end.by_ns, bracketed.end_by_waits.by_ns);
    reading.end.after_ns = std::max(reading.end.after_ns, bracketed.end_by_waits.after_ns);
    reading.start.by_ns = std::min(reading.start.by_ns, reading.end.by_ns);
    lane.confirm(bracketed.position, reading.end.by_ns);
    judge_ending(*model, reading);
    if (reading.call_ns == 0 && !reading.was_clone) odds_.saw_cost(reading.cost_ns);
    bracketed.timing = timing_of(reading, model->launcher, bracketed.size);
    reading.nodes = {};
    if (!bracketed.timing) continue;
    bracketed.timing->at_ns = bracketed.launch.enter_ns;
    model->add(bracketed.timing);
    add_to_stack_totals(bracketed);
    if (bracketed.launch.collectives)
      lines_.collectives.add_time(*bracketed.launch.collectives, bracketed.timing->ns);
  }
}

Subject Estimator::subject_of(const Work& work, int64_t device) {
  const KnownKernel* kernel = work.kernel;
  return {work.kind, kernel != nullptr ? std::string_view(kernel->name) : work.name,
          kernel != nullptr ? lines_.symbol_of(*kernel) : "", device, work.build};
}

void Estimator::add_to_stack_totals(const Bracketed& timed) {
  if (!timed.launch.stack) return;
  const Launcher& launcher = timed.model->launcher;
  const auto add = [&](const Work& work, int64_t ns) {
    if (!is_wanted(work)) return;
    recorder_.add_stack_total(subject_of(work, launcher.device), timed.launch.stack,
                              timed.stands_for, timed.stands_for * ns, /*estimated=*/true);
  };
  const std::vector<int64_t>& nodes_ns = timed.timing->nodes_ns;
  for (size_t node = 0; node < nodes_ns.size(); ++node) add(launcher.work[node], nodes_ns[node]);
  if (nodes_ns.empty()) add(launcher.whole(), timed.timing->ns);
}

bool Estimator::has_open_brackets() const {
  return std::ranges::any_of(lanes_.all(),
                             [](const auto& lane) { return !lane.second->open_brackets.empty(); });
}

bool Estimator::may_have_work_in(cupti::Context context) const {
  return std::ranges::any_of(lanes_.all(), [&](const auto& lane) {
    return lane.second->context == context && lane.second->has_unconfirmed_launch();
  });
}

void Estimator::lose_sight() {
  for (const auto& [name, lane] : lanes_.all()) lane->confirm(lane->position(), monotonic_ns());
}

void Estimator::tick(int64_t now_ns) {
  // By then, most launches have a timing from after them too.
  constexpr Duration booking_delay = 200ms;
  // Work that is booked may have started this much earlier.
  constexpr Duration settling_delay = 50ms;
  wants_quick_look_ = false;
  if (has_open_brackets()) {
    const cupti::CapturesSpared spared;
    for (const auto& [name, lane] : lanes_.all()) read_brackets(*lane, now_ns);
  }

  const Duration passed(now_ns - last_update_ns_);
  if (passed < 15ms) return;
  last_update_ns_ = now_ns;
  odds_.update(passed);
  const double budget = session_.settings.trace.sampling_budget();
  // With room to spare, so that the odds decide and not the allowance.
  session_.sampler->allow(static_cast<int64_t>(2 * budget * static_cast<double>(passed.count())));
  lanes_.advance({now_ns, now_ns - booking_delay.count()});
  settled_ns_ = now_ns - (booking_delay + settling_delay).count();
  for (auto& [device, ledger] : ledgers_) ledger.settle(settled_ns_);

  if (!is_due(next_watch_ns_, 200ms, now_ns) || session_.fault.code != 0) return;
  const bool is_blocked = lanes_.is_any_thread_waiting() || session_.journals.is_any_launching();
  hangs_.observe(now_ns, is_blocked ? now_ns : session_.sampler->last_failed_poll_ns());
  lanes_.tidy(now_ns);
}

void Estimator::saw_idle(cupti::Context context, int64_t began_ns, int64_t pending_ns,
                         int64_t now_ns) {
  constexpr int64_t no_thread = 0;
  lanes_.add(no_thread, began_ns, {StreamCall::Kind::wait_begins, context});
  lanes_.add(no_thread, now_ns, {.kind = StreamCall::Kind::wait_ends, .pending_ns = pending_ns});
}

std::string Estimator::give_up(UnfinishedReason reason) {
  const int64_t now_ns = monotonic_ns();
  if (reason != UnfinishedReason::fault) hangs_.observe(now_ns, 0);
  std::string names = reason != UnfinishedReason::none ? hangs_.give_up(reason) : "";
  hangs_.write_latest();
  unfinished_ = 0;
  for (const auto& [name, lane] : lanes_.all())
    unfinished_ += std::max<int64_t>(lane->last_position - lane->confirmed(), 0);
  // With no reason to doubt it, what should have ended by now is taken to have.
  if (reason == UnfinishedReason::none) lanes_.advance({now_ns, now_ns});
  lanes_.advance({now_ns, now_ns, /*is_final=*/true});
  settled_ns_ = now_ns;
  for (auto& [device, ledger] : ledgers_) ledger.settle(settled_ns_);
  recorder_.summariser().write_now();
  return names;
}

void Estimator::close_period() {
  for (auto& entry : ledgers_) {
    const int64_t device = entry.first;
    std::optional<Interval> interval =
        entry.second.close_period(settled_ns_, [&](const Work& work, const Tally& tally) {
          if (!is_wanted(work)) return recorder_.add_left_out(work.kind, tally.count());
          recorder_.add_totals(subject_of(work, device), tally);
        });
    if (!interval) continue;
    interval->device = device;
    interval->start_ns = lines_.since_epoch(interval->start_ns);
    log_.write(*interval);
  }
}

}  // namespace gpuprofile::capture
