#include "capture/control/cupti_holder.h"

namespace gpuprofile::capture {

bool CuptiHolder::request() {
  using enum State;
  // In the order in which the collector passes through them, so that none is missed.
  if (move(cooling_off, State::lent)) return false;
  return move(reclaiming, requested) || move(ours, requested) || state() == requested;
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
  if (move(State::cooling_off, State::reclaiming)) return true;
  is_lent_.raise();
  return false;
}

void CuptiHolder::closed() {
  state_ = State::absent;
  is_lent_.raise();
}

}  // namespace gpuprofile::capture
