// Lets the collector find a moment at which no thread is launching.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "capture/wakeup.h"

namespace gpuprofile::capture {

/// If CUPTI is told to stop recording while a thread is inside a launch, it may never record again.
/// So every launch passes here.
class LaunchGate {
 public:
  LaunchGate() { open_.raise(); }

  /// Before a launch. Waits while the gate is shut, and opens it if that takes too long.
  void enter() {
    constexpr Duration patience = std::chrono::milliseconds(100);
    std::atomic<int>& inside = my_lane();
    ++inside;
    while (!open_.raised()) {
      --inside;
      if (!open_.wait(patience)) open_.raise();
      ++inside;
    }
  }
  void leave() { --my_lane(); }

  /// For the collector. Runs `work` with the gate shut, unless a launch that is under way takes
  /// more than a millisecond to return, as one behind a full queue may. False if so.
  bool run_between_launches(const auto& work) {
    const int64_t deadline_ns = monotonic_ns() + Duration(std::chrono::milliseconds(1)).count();
    open_.lower();
    bool empty = is_empty();
    for (; !empty && monotonic_ns() < deadline_ns; empty = is_empty())
      std::this_thread::sleep_for(std::chrono::microseconds(10));
    if (empty) work();
    open_.raise();
    return empty;
  }

 private:
  /// Threads are spread over lanes so that they seldom share a cache line.
  struct alignas(64) Lane {
    std::atomic<int> inside = 0;
  };
  static constexpr unsigned lane_bits = 7;

  std::atomic<int>& my_lane() {
    constexpr uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    return lanes_[(pthread_self() * golden_ratio) >> (64 - lane_bits)].inside;
  }
  bool is_empty() const {
    return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.inside == 0; });
  }

  std::array<Lane, size_t{1} << lane_bits> lanes_;
  Wakeup open_;
};

}  // namespace gpuprofile::capture
