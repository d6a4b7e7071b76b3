#include "capture/sources/counters/context_counter.h"

#include <algorithm>
#include <limits>
#include <thread>

#include "capture/sources/counters/counter_batch.h"
#include "capture/sources/counters/hazards.h"
#include "capture/sources/counters/messages.h"
#include "capture/sources/pc_sampling/source_batch.h"
#include "cupti/counters/messages.h"
#include "cupti/own_calls.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

/// Earlier work may be waiting for something that the program does only after this launch.
constexpr Duration patience_with_other_work = 1s;
constexpr Duration watch_interval = 20ms;
constexpr int64_t never = std::numeric_limits<int64_t>::max();

int64_t after(Duration time) { return monotonic_ns() + time.count(); }

bool poll_until(int64_t deadline_ns, const std::function<bool()>& done) {
  while (!done()) {
    if (monotonic_ns() >= deadline_ns) return false;
    std::this_thread::sleep_for(10us);
  }
  return true;
}

}  // namespace

bool ContextCounter::awaits(const Candidate& launch) const {
  const Chooser::Sighting& seen = launch.sighting;
  return seen.due ||
         (seen.shape != nullptr && seen.shape == leader_ && shared_.chooser.can_afford());
}

bool ContextCounter::begin(const Candidate& launch) {
  Lock turn(turn_);
  const bool may_fit =
      (launch.sighting.shape != nullptr && leader_ != nullptr) || fits_open_batch(launch);
  const Refusal refusal = launch.sighting.due || may_fit
                              ? decide([&]() REQUIRES(turn_) { return admit(launch); })
                              : not_chosen;
  if (refusal) {
    shared_.refuse(launch, *refusal);
    if (launch.kernel != nullptr || !is_sampling_) close();
    ++passing_;
    turn.unlock();
    shared_.give_way_if_over();
    return false;
  }
  shared_.ledger.counting(launch.key);
  turn.release();
  return true;
}

void ContextCounter::end_counted(bool launched) {
  const Lock turn(turn_, std::adopt_lock);
  attempt([&]() REQUIRES(turn_) { batch_->end(admitted_.launch, launched); });
  if (!launched) shared_.ledger.forget(admitted_.launch.key);
  if (launched && admitted_.record) shared_.session.mailbox.post({*admitted_.record}, 0);
  leader_ = spread_ ? spread_->leader() : nullptr;
  // A budget must know the whole cost before it chooses again.
  if (is_open() && !is_sampling_ && (batch_->is_due() || shared_.has_budget())) close();
  running_ = nullptr;
  if (std::exchange(started_, true) || is_sampling_)
    shared_.charge(Duration(monotonic_ns() - admitted_.since_ns));
}

const KnownKernel* ContextCounter::held_for(Duration time) const {
  const KnownKernel* kernel = running_;
  return Duration(monotonic_ns() - running_since_ns_) >= time ? kernel : nullptr;
}

Refusal ContextCounter::make_room_for(std::span<const Candidate> nodes) {
  const Lock turn(turn_);
  return decide([&]() REQUIRES(turn_) -> Refusal {
    const auto is_hazard = [&](const Candidate& node) REQUIRES(turn_) {
      return node.kernel != nullptr &&
             may_communicate(node, *gpu_, shared_.chooser_of(node).is_named(*node.kernel));
    };
    if (std::ranges::any_of(nodes, is_hazard)) return Uncounted::communicates;
    return wait_until_alone() ? Refusal() : Uncounted::other_work;
  });
}

void ContextCounter::begin_uncounted() {
  const Lock turn(turn_);
  close();
  ++passing_;
}

void ContextCounter::close_batch() {
  const Lock turn(turn_);
  close();
}

bool ContextCounter::close_batch_by(int64_t deadline_ns) {
  while (!turn_.try_lock()) {
    if (monotonic_ns() >= deadline_ns) return false;
    std::this_thread::sleep_for(10us);
  }
  const Lock turn(turn_, std::adopt_lock);
  close_if_idle_by(deadline_ns);
  return !is_open();
}

void ContextCounter::retire() {
  const Lock turn(turn_);
  // After the exit handlers, the libraries that would be called may be gone.
  if (shared_.finished) return;
  close();
  batch_.reset();
  spread_.reset();
  gpu_.reset();
  plan_ = nullptr;
  overdue_ = false;
  resume_ns_ = 0;
}

Refusal ContextCounter::decide(const std::function<Refusal()>& check) {
  Refusal refusal = Uncounted::unavailable;
  attempt([&]() REQUIRES(turn_) {
    const Refusal unready = get_ready();
    refusal = unready ? unready : check();
  });
  const char* const stage = is_sampling_ ? "sampling" : "counting";
  if (gpu_) shared_.libraries_reached(batch_ ? stage : "loaded");
  return refusal;
}

Refusal ContextCounter::get_ready() {
  if (shared_.is_over() || monotonic_ns() < resume_ns_) return Uncounted::unavailable;
  if (shared_.captures > 0) return Uncounted::capture;
  if (!gpu_) gpu_.emplace(shared_.library, context_);
  if (plan_ == nullptr && shared_.counts) {
    const SignalsBlocked in_cuptis_threads;
    plan_ = &shared_.plan_for(gpu_->device());
    if (plan_->schedule) {
      choose_method();
    } else {
      shared_.hindered = true;
    }
  }
  return shared_.samples || plan_->schedule ? Refusal() : Uncounted::unavailable;
}

void ContextCounter::choose_method() {
  const CounterSettings& settings = shared_.settings.counters;
  const size_t passes = plan_->schedule->passes();
  // With replay a launch costs more, but starting and stopping are free. One pass reruns nothing.
  const bool sparse =
      settings.launches.rule == LaunchChoice::Rule::every || shared_.chooser.has_budget();
  // Without replay a launch is timed by serial tracing, which CUPTI refuses beside whole graphs.
  const bool whole_graphs = shared_.settings.trace.graphs == GraphDetail::whole;
  const bool needs_replay = whole_graphs || shared_.excludes_tracing;
  replays_ = passes > 1 ? settings.replay : sparse || needs_replay;
  if (passes == 1 || replays_) return;
  if (needs_replay) {
    throw Failure(messages::counters_need_replay(
        {std::to_string(passes), shared_.excludes_tracing
                                     ? "CUPTI " + shared_.library.release.text()
                                     : "[trace] graphs = whole"}));
  }
  spread_.emplace(shared_.chooser, passes);
  shared_.tell_once(messages::uncounted_spread({std::to_string(passes)}));
}

Refusal ContextCounter::admit(const Candidate& launch) {
  if (may_communicate(launch, *gpu_, shared_.chooser_of(launch).is_named(*launch.kernel)))
    return Uncounted::communicates;
  if (const Refusal refusal = launch.for_source ? Refusal() : check_counters(launch))
    return refusal;
  if (!wait_until_alone()) return Uncounted::other_work;
  // Asked with the turn, so that no batch opens once a closed window has found none.
  if (!shared_.session.window.wants_work()) return not_chosen;
  const bool claimed_before = spread_ && !spread_->in_first_pass();
  const bool claimed = claimed_before || shared_.chooser_of(launch).claim(launch.sighting);
  if (!claimed && !fits_open_batch(launch)) return not_chosen;

  admitted_ = {launch, monotonic_ns()};
  if (launch.for_source) admitted_.launch.sighting.due = claimed;
  if (replays_ && !launch.for_source) {
    cupti::Activity& record = admitted_.record.emplace(gpu_->describe(launch.request));
    record.name = launch.kernel->mangled;
    record.correlation = launch.key.correlation;
    record.set_node(launch.key.node);
  }
  open(admitted_.launch);
  running_since_ns_ = monotonic_ns();
  running_ = launch.kernel;
  return {};
}

Refusal ContextCounter::check_counters(const Candidate& launch) {
  if (!plan_->schedule) return Uncounted::unavailable;
  // The oldest ways to launch do not say what they launch.
  if (launch.request.function == nullptr && replays_) {
    shared_.chooser.pass_over(launch.sighting);
    return Uncounted::unavailable;
  }
  if (!spread_) return {};
  shared_.spread_passes = plan_->schedule->passes();
  return fits_spread(launch.sighting) ? Refusal() : Uncounted::spread;
}

// A kernel that the user has left out closes the batch, since it may be one that waits for others.
bool ContextCounter::fits_open_batch(const Candidate& launch) const {
  return launch.for_source && is_sampling_ && is_open() && !batch_->is_due();
}

bool ContextCounter::fits_spread(const Chooser::Sighting& launch) {
  if (is_open()) {
    if (spread_->continues(launch)) return true;
    batch_->close();
  }
  // Only a new profiler begins at the first pass again, and ending one waits for the GPU.
  if (spread_->is_stranded(launch) && wait_until_alone()) batch_.reset();
  leader_ = spread_->leader();
  if (spread_->begins(launch)) return true;
  spread_->turn_away(launch);
  return false;
}

bool ContextCounter::wait_until_alone() {
  if (overdue_ && !gpu_->reached_mark()) return false;
  const int64_t deadline_ns = after(patience_with_other_work);
  const bool no_calls = poll_until(deadline_ns, [&] { return passing_ == 0; });
  overdue_ = !wait_until_idle(deadline_ns);
  if (no_calls && !overdue_) return true;
  shared_.charge(patience_with_other_work);
  return false;
}

bool ContextCounter::wait_until_idle(int64_t deadline_ns) {
  gpu_->mark();
  return poll_until(deadline_ns, [&]() REQUIRES(turn_) { return gpu_->reached_mark(); });
}

void ContextCounter::open(const Candidate& launch) {
  const SignalsBlocked in_cuptis_threads;
  if (batch_ && is_sampling_ != launch.for_source) {
    batch_->close();
    batch_.reset();
  }
  is_sampling_ = launch.for_source;
  if (!batch_ && launch.for_source)
    batch_ = std::make_unique<SourceBatch>(shared_, context_, gpu_->device());
  if (!batch_)
    batch_ = std::make_unique<CounterBatch>(shared_, context_, gpu_->device(), *plan_, replays_,
                                            spread_ ? &*spread_ : nullptr);
  batch_->begin(launch);
  if (watched_) return;
  start_quiet_thread("gpuprofile-cnt", [this] { watch(); });
  watched_ = true;
}

void ContextCounter::close() {
  if (!is_open()) return;
  attempt([&]() REQUIRES(turn_) {
    const cupti::GpuContext::Current current(*gpu_);
    batch_->close();
  });
}

void ContextCounter::close_if_idle_by(int64_t deadline_ns) {
  if (!is_open()) return;
  attempt([&]() REQUIRES(turn_) {
    const cupti::GpuContext::Current current(*gpu_);
    if (wait_until_idle(deadline_ns)) batch_->close();
  });
}

// Dropping the batch disables the profiler, so that the program's kernels run freely again.
void ContextCounter::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const Failure& failure) {
    shared_.tell_once(failure.note());
    shared_.has_outcome = true;
    batch_.reset();
    if (failure.note().code == messages::source_unsupported.code) {
      shared_.source_chooser.stop();
      return;
    }
    shared_.hindered = true;
    const bool busy = failure.note().code == messages::counters_busy.code;
    resume_ns_ = busy ? after(cupti::retry_when_busy) : never;
  }
}

// Reads a batch that the program has left open. The thread ends with the batch, so it never keeps
// a process alive.
void ContextCounter::watch() {
  const cupti::OwnCalls own;
  try {
    while (!shared_.finished) {
      std::this_thread::sleep_for(watch_interval);
      if (!turn_.try_lock()) continue;
      const Lock turn(turn_, std::adopt_lock);
      if (shared_.finished) continue;
      if (is_open() && batch_->is_due()) close_if_idle_by(after(1ms));
      watched_ = is_open();
      if (!watched_) return;
    }
  } catch (const std::exception& error) {
    shared_.tell_once(messages::counters_failed({error.what()}));
  }
}

}  // namespace gpuprofile::capture
