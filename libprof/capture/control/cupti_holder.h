// Who has CUPTI, which serves one profiler at a time.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/clock.h"
#include "capture/wakeup.h"

namespace gpuprofile::capture {

/// A state machine. The program's threads give it what another profiler does, and the collector
/// acts on the state and gives it what came of that. It takes no lock.
class CuptiHolder {
 public:
  enum class State : uint8_t {
    /// CUPTI could not be had, or the log is closed.
    absent,
    ours,
    /// Another profiler is waiting for the collector to let go.
    requested,
    lent,
    /// The other profiler has let go, but often goes on to shut CUPTI down.
    cooling_off,
    /// The collector is subscribing again.
    reclaiming,
  };
  static constexpr Duration cool_off = std::chrono::milliseconds(100);

  State state() const { return state_; }
  bool is_ours() const { return state() == State::ours || state() == State::requested; }

  // What another profiler does.
  /// True if the collector has yet to let go.
  bool request() {
    using enum State;
    for (State before = state();;) {
      if (before == absent || before == State::lent) return false;
      const State after = before == cooling_off ? State::lent : requested;
      if (state_.compare_exchange_weak(before, after)) return after == requested;
    }
  }

  void wait_until_lent(Duration patience) const { is_lent_.wait(patience); }
  void give_back(int64_t now_ns) {
    reclaim_at_ns_ = now_ns + cool_off.count();
    move(State::lent, State::cooling_off);
  }

  // What we do.
  void subscribed() {
    if (!move(State::absent, State::ours)) move(State::reclaiming, State::ours);
  }

  /// Also when another profiler was first, or subscribing again has failed.
  void lent() {
    state_ = State::lent;
    is_lent_.raise();
  }

  /// True if the time has come. `subscribed` or `lent` must then follow.
  bool begin_reclaiming(int64_t now_ns) {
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

  void closed() {
    state_ = State::absent;
    is_lent_.raise();
  }

 private:
  bool move(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_ = State::absent;
  std::atomic<int64_t> reclaim_at_ns_ = 0;
  Wakeup is_lent_;
};

}  // namespace gpuprofile::capture
