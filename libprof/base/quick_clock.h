// The monotonic clock, for a thread that reads it at every launch.
#pragma once

#include <cstdint>

#include "base/clock.h"

namespace gpuprofile {

/// The real clock runs through a dozen cache lines that the program has evicted by its next launch.
/// So this reads it about once a millisecond, and counts the processor's ticks in between.
class QuickClock {
 public:
  int64_t now_ns() {
    const uint64_t passed = ticks() - ticks_;
    return passed < span_ ? ns_ + static_cast<int64_t>(passed * scale_ >> scale_bits) : read();
  }

 private:
  static constexpr unsigned scale_bits = 20;

  static uint64_t ticks() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t count = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
  }

  [[gnu::noinline]] int64_t read() {
    constexpr int64_t millisecond = 1'000'000;
    const int64_t now_ns = monotonic_ns();
    const uint64_t now_ticks = ticks();
    const int64_t passed_ns = now_ns - ns_;
    if (passed_ns < millisecond / 2 && span_ == 0) return now_ns;
    const uint64_t scale =
        passed_ns < 1000 * millisecond && now_ticks > ticks_
            ? (static_cast<uint64_t>(passed_ns) << scale_bits) / (now_ticks - ticks_)
            : 0;
    // The rate is trusted once it has been the same twice. A thread may be held up between the two
    // readings, or move to a core whose count differs.
    const bool is_steady =
        scale > 0 && scale <= scale_ + scale_ / 1024 && scale_ <= scale + scale / 1024;
    span_ = is_steady ? (uint64_t{millisecond} << scale_bits) / scale : 0;
    scale_ = scale;
    ticks_ = now_ticks;
    return ns_ = now_ns;
  }

  /// At the last reading.
  uint64_t ticks_ = 0;
  int64_t ns_ = 0;
  /// Nanoseconds for each tick, and for how many ticks that may be used.
  uint64_t scale_ = 0;
  uint64_t span_ = 0;
};

}  // namespace gpuprofile
