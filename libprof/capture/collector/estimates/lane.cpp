#include "capture/collector/estimates/lane.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

// About what these take on an H200, each with how far off that may be.
/// From a launch call's start to that of its work, on an idle GPU.
constexpr int64_t latency_ns = 5'000;
/// Between queued launches, and between a graph's nodes.
constexpr int64_t gap_ns = 1'000;
constexpr int64_t gap_slack_ns = 1'500;
constexpr int64_t node_slack_ns = 700;
/// For that latency and for a wait's return together.
constexpr int64_t wait_slack_ns = 25'000;

/// A launch that has no timing to go by is kept for this long, or for longer if one is on its way.
bool may_get_timing(const Model& model, Duration age) {
  return age < (model.open_brackets > 0 ? 5s : 700ms);
}

}  // namespace

void Lane::add_launch(Sighting launch, Model& model, int64_t size, DeviceLedger& ledger,
                      std::shared_ptr<const Bracketed> bracketed) {
  ledger_ = &ledger;
  queue_.emplace_back(Queued{&model, launch.enter_ns, size, std::move(bracketed)});
  last = std::move(launch);
  previous_position = std::exchange(last_position, ++position_);
}

std::shared_ptr<const Point> Lane::add_point() {
  const auto point = std::make_shared<Point>(Point{weak_from_this(), position_});
  queue_.emplace_back(point);
  return point;
}

void Lane::add_join(std::shared_ptr<const Point> point) {
  // If nothing confirms this lane for long, the latest of them confirm the earlier.
  constexpr size_t max_joins = 256;
  if (joins_.size() == max_joins) joins_.pop_front();
  joins_.emplace_back(++position_, point);
  queue_.emplace_back(Join{std::move(point)});
}

void Lane::add_wait(std::shared_ptr<const Point> point, std::shared_ptr<Wait> wait) {
  queue_.emplace_back(Waited{std::move(point), std::move(wait)});
}

void Lane::confirm(int64_t position, int64_t by_ns) {
  if (position <= confirmed_) return;
  confirmed_ = position;
  confirmed_ns_ = by_ns;
  while (!joins_.empty() && joins_.front().first <= confirmed_) {
    const std::shared_ptr<const Point> point = std::move(joins_.front().second);
    joins_.pop_front();
    if (const std::shared_ptr other = point->lane.lock()) other->confirm(point->position, by_ns);
  }
}

bool Lane::waits_for(const std::function<bool(const Lane&)>& is_stuck) const {
  return std::ranges::any_of(joins_, [&](const auto& join) {
    const std::shared_ptr other = join.second->lane.lock();
    return other && join.second->position > other->confirmed() && is_stuck(*other);
  });
}

bool Lane::advance(const Clock& clock) {
  const size_t before = queue_.size();
  while (!queue_.empty() &&
         std::visit([&](const auto& item) { return book(item, clock); }, queue_.front()))
    queue_.pop_front();
  return queue_.size() < before;
}

bool Lane::book(const Queued& launch, const Clock& clock) {
  // Past this, launches do not wait for a timing.
  constexpr size_t max_queued = 1U << 18U;
  const Bracketed* const bracketed = launch.bracketed.get();
  const bool is_confirmed = booked_.position < confirmed_;
  if (!clock.is_final && launch.enter_ns > clock.settled_ns) return false;
  if (!clock.is_final && bracketed != nullptr && !bracketed->reading.closed) {
    book_running(*bracketed, clock);
    return false;
  }

  Model& model = *launch.model;
  const bool has_own = bracketed != nullptr && bracketed->timing;
  static const std::shared_ptr<Timing> none;
  const std::shared_ptr<Timing>& timing = clock.is_final && !is_confirmed ? none
                                          : has_own ? model.best_for(bracketed->timing)
                                                    : model.nearest(launch.enter_ns);
  const bool is_own = has_own && timing == bracketed->timing;
  const int64_t soonest_ns = launch.enter_ns + latency_ns;
  const int64_t start_ns = std::max(soonest_ns, end_of(booked_) + gap_ns);
  int64_t ns = timing ? timing->ns : 0;
  if (!clock.is_final && queue_.size() < max_queued) {
    if (!timing && may_get_timing(model, Duration(clock.now_ns - launch.enter_ns))) return false;
    if (!is_confirmed && start_ns + ns > clock.settled_ns) return false;
  }
  // One launch that took very long must not stand for many that have ended since.
  constexpr int64_t most_overrun_ns = 200'000'000;
  if (!is_own) ns = std::clamp<int64_t>(clock.now_ns + most_overrun_ns - start_ns, 0, ns);
  if (!is_own && bracketed != nullptr && bracketed->reading.end.by_ns != 0)
    ns = std::clamp<int64_t>(bracketed->reading.end.by_ns - bracketed->reading.start.after_ns, 0,
                             ns);

  model.book(timing, is_own, ns, launch.size);
  ledger_->add_model(model);
  book_busy(start_ns, ns, model, clock);
  if (start_ns > soonest_ns) ledger_->add_slack(gap_slack_ns);
  if (model.launcher.is_graph) ledger_->add_slack(node_slack_ns * std::ssize(model.launcher.work));
  booked_ = {booked_.position + 1, booked_.queued_ns + gap_ns + ns, soonest_ns + ns, start_ns + ns,
             booked_.corrections};
  if (bracketed != nullptr) {
    const auto [after_ns, by_ns] = bracketed->reading.end;
    correct(booked_, booked_.end_ns,
            std::max(after_ns, std::min(booked_.end_ns, by_ns != 0 ? by_ns : INT64_MAX)));
  }
  return true;
}

void Lane::book_running(const Bracketed& bracketed, const Clock& clock) {
  const cupti::BracketReading& reading = bracketed.reading;
  if (reading.start.by_ns == 0 || !bracketed.model->is_wanted) return;
  const int64_t from_ns = std::max(reading.start.by_ns, busy_until_ns_);
  const int64_t until_ns = std::min(reading.end.after_ns, clock.settled_ns);
  if (until_ns <= from_ns) return;
  ledger_->add_busy(from_ns, until_ns);
  ledger_->extend(bracketed.launch.enter_ns, until_ns);
  running_ns_ += until_ns - from_ns;
  busy_until_ns_ = until_ns;
}

void Lane::book_busy(int64_t start_ns, int64_t ns, const Model& model, const Clock& clock) {
  const int64_t end_ns = std::min(start_ns + ns, clock.now_ns);
  if (!model.is_wanted) return;
  const int64_t from_ns = std::max(start_ns, busy_until_ns_);
  ledger_->add_busy(from_ns, end_ns);
  ledger_->extend(start_ns, end_ns);
  const int64_t booked_ns = std::max<int64_t>(end_ns - from_ns, 0) + std::exchange(running_ns_, 0);
  // With no time of its own, a launch that was seen running keeps what was seen.
  if (ns > 0) ledger_->add_overflow(ns - booked_ns);
  busy_until_ns_ = std::max(busy_until_ns_, end_ns);
}

bool Lane::book(const std::shared_ptr<Point>& point, const Clock& /*clock*/) {
  point->reached = booked_;
  return true;
}

bool Lane::book(const Join& join, const Clock& /*clock*/) {
  if (const std::shared_ptr other = join.point->lane.lock()) {
    if (!join.point->reached) return false;
    const int64_t ready_ns = other->end_of(*join.point->reached);
    booked_.end_ns = std::max(end_of(booked_), ready_ns);
    booked_.soonest_end_ns = std::max(booked_.soonest_end_ns, ready_ns);
  }
  ++booked_.position;
  return true;
}

bool Lane::book(const Waited& waited, const Clock& /*clock*/) {
  Wait& wait = *waited.wait;
  const LaneProgress& progress = *waited.point->reached;
  const auto end_of_last = [&] {
    const std::shared_ptr lane = wait.last ? wait.last->lane.lock() : nullptr;
    return std::pair(lane, lane ? lane->end_of(*wait.last->reached) : 0);
  };
  if (end_of(progress) > wait.by_ns) correct(progress, end_of(progress), wait.by_ns);
  if (end_of(progress) >= end_of_last().second) wait.last = waited.point;
  if (--wait.points_left > 0) return true;

  // Before the wait began, the program could not have seen whether the GPU was still at work.
  const auto [lane, end_ns] = end_of_last();
  const int64_t expected_ns = std::max(end_ns, wait.began_ns);
  if (wait.after_ns > expected_ns) lane->correct(*wait.last->reached, expected_ns, wait.after_ns);
  return true;
}

int64_t Lane::end_of(const LaneProgress& progress) const {
  if (progress.corrections == booked_.corrections) return progress.end_ns;
  if (progress.position <= corrected_.position) {
    return progress.position < corrected_.position ? std::min(progress.end_ns, corrected_.end_ns)
                                                   : corrected_.end_ns;
  }
  return std::max(progress.soonest_end_ns,
                  corrected_.end_ns + progress.queued_ns - corrected_.queued_ns);
}

void Lane::correct(const LaneProgress& progress, int64_t expected_ns, int64_t end_ns) {
  if (end_ns == expected_ns || progress.position < corrected_.position) return;
  if (ledger_ != nullptr) {
    ledger_->add_lateness(end_ns - expected_ns);
    ledger_->add_slack(std::min(std::abs(end_ns - expected_ns), wait_slack_ns));
    ledger_->extend(end_ns, end_ns);
  }
  corrected_ = progress;
  corrected_.end_ns = end_ns;
  const LaneProgress stale = booked_;
  ++booked_.corrections;
  booked_.end_ns = end_of(stale);
}

}  // namespace gpuprofile::capture
