#include "capture/control/cupti_holder.h"

namespace gpuprofile::capture {

bool CuptiHolder::request() {
  using enum State;
  for (State before = state();;) {
    if (before == absent || before == State::lent) return false;
    const State after = before == cooling_off ? State::lent : requested;
    if (state_.compare_exchange_weak(before, after)) return after == requested;
  }
}

void CuptiHolder::give_back(int64_t now_ns) {
  reclaim_at_ns_ = now_ns + cool_off.count();
  move(State::lent, State::cooling_off);
}

void CuptiHolder::subscribed() {
  if (!move(State::absent, State::ours)) move(State::reclaiming, State::ours);
}

void CuptiHolder::lent() {
  state_ = State::lent;
  is_lent_.raise();
}

bool CuptiHolder::begin_reclaiming(int64_t now_ns) {
  if (state() != State::cooling_off || now_ns < reclaim_at_ns_) return false;
  // First, so that a profiler which asks during the reclaiming waits for us.
  is_lent_.lower();
  if (move(State::cooling_off, State::reclaiming)) {
    // The other profiler may have come and gone again since the first look at the time.
    if (now_ns >= reclaim_at_ns_ || !move(State::reclaiming, State::cooling_off)) return true;
  }
  is_lent_.raise();
  return false;
}

void CuptiHolder::closed() {
  state_ = State::absent;
  is_lent_.raise();
}

}  // namespace gpuprofile::capture
