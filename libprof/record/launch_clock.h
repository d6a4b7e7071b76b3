// The monotonic clock, as it is read on a launch.
#pragma once

#include <atomic>
#include <cstdint>

#include "record/clock.h"

namespace gpuprofile {

/// A launch reads the time at least four times, and each `clock_gettime` first waits for all of the
/// driver's cache misses. So this carries the monotonic clock forward from its last reading by the
/// processor's own counter, which waits for nothing. Untuned, it is the monotonic clock itself.
class LaunchClock {
 public:
  /// The two clocks at one moment.
  struct Reading {
    uint64_t ticks = 0;
    int64_t ns = 0;
  };

  /// May step back by a fraction of a microsecond when it is tuned.
  int64_t now_ns() const { return at(ticks()); }

  int64_t at(uint64_t ticks) const {
    const uint64_t from = from_ticks_.load(std::memory_order_acquire);
    const int64_t from_ns = from_ns_.load(std::memory_order_acquire);
    const uint64_t rate = rate_.load(std::memory_order_acquire);
    if (ticks - from >= reach_ticks || from != from_ticks_.load(std::memory_order_relaxed))
      return monotonic_ns();
    return from_ns + static_cast<int64_t>((ticks - from) * rate >> rate_bits);
  }

  /// For one thread, which calls it every few hundredths of a second.
  void tune();
  void tune(Reading now);

 private:
  static constexpr unsigned rate_bits = 32;
  /// 30 to 60 ms. An older reading is not relied on.
  static constexpr uint64_t reach_ticks = uint64_t{1} << 27U;
  /// No counter is ever within reach of this.
  static constexpr uint64_t untuned = uint64_t{1} << 63U;

  static uint64_t ticks() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }

  alignas(64) std::atomic<uint64_t> from_ticks_ = untuned;
  std::atomic<int64_t> from_ns_ = 0;
  /// Nanoseconds a tick, in fixed point.
  std::atomic<uint64_t> rate_ = 0;

  Reading last_;
  double last_rate_ = 0;
};

constinit inline LaunchClock launch_clock;

}  // namespace gpuprofile
