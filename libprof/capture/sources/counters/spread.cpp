#include "capture/sources/counters/spread.h"

namespace gpuprofile::capture {
namespace {

/// A shape that has come only once may never come again.
bool may_lead(const Chooser::Sighting& launch) { return launch.due && launch.ordinal > 1; }

}  // namespace

bool PassSpreader::begins(const Sighting& launch) const {
  if (!in_first_pass()) return launch.shape == leader() && chooser_.can_afford();
  return may_lead(launch) && !gives_way(launch);
}

bool PassSpreader::continues(const Sighting& launch) const {
  if (in_first_pass()) {
    // A first pass that waited for a leader that has stopped would take every later launch.
    const bool leader_is_gone = !run_.empty() && chooser_.has_stopped(run_.front(), launch);
    return launch.due && launch.shape != leader() && !leader_is_gone;
  }
  return place_ < run_.size() && run_[place_].shape == launch.shape;
}

bool PassSpreader::is_stranded(const Sighting& launch) const {
  return !in_first_pass() && (run_.empty() || chooser_.has_stopped(run_.front(), launch));
}

// A budget has a line of its own, which must not stop at a kernel whose shape keeps changing.
void PassSpreader::turn_away(const Sighting& launch) {
  if (chooser_.has_budget()) {
    if (launch.due && in_first_pass()) chooser_.pass_over(launch);
  } else if (may_lead(launch) && !gives_way(launch)) {
    waiting_ = launch;
  }
}

bool PassSpreader::gives_way(const Sighting& launch) const {
  return waiting_ && !chooser_.is_overdue(*waiting_, launch) &&
         chooser_.has_waited_longer(*waiting_, launch);
}

void PassSpreader::add(const Sighting& launch) {
  if (in_first_pass()) run_.push_back(launch);
  if (waiting_ && waiting_->shape == launch.shape) waiting_.reset();
  ++place_;
}

void PassSpreader::end_pass() {
  if (in_first_pass()) first_pass_launches_ = place_;
  shorten_run(std::exchange(place_, 0));
  pass_ = (pass_ + 1) % passes_;
  if (in_first_pass()) run_.clear();
}

void PassSpreader::abandon() {
  shorten_run(0);
  pass_ = place_ = 0;
}

void PassSpreader::shorten_run(size_t launches) {
  for (; run_.size() > launches; run_.pop_back()) chooser_.refund(run_.back());
}

}  // namespace gpuprofile::capture
