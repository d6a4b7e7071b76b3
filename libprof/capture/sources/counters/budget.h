// When counting has earned its next launch.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "base/clock.h"

namespace gpuprofile::capture {

/// A share of the wall time, of which each launch is paid off before the next. Any thread may ask
/// `can_afford`; the rest is for one at a time.
class Budget {
 public:
  /// It first watches for this long, to learn which kernels are heavy.
  static constexpr Duration time_to_watch = std::chrono::milliseconds(500);
  /// What goes unspent is saved up for this long.
  static constexpr Duration longest_saving = std::chrono::milliseconds(250);
  /// A program loses more than the time for which it is held: PyTorch training, up to half as much
  /// again. The likely cause is that the GPU idles while the program's queue of work fills again.
  static constexpr double lost_per_time_held = 1.5;

  explicit Budget(double share) : share_(share) {}

  void begin(int64_t now_ns) { affordable_ns_ = now_ns + time_to_watch.count(); }
  bool can_afford(int64_t now_ns) const { return now_ns >= affordable_ns_; }

  void charge(Duration held, int64_t now_ns) {
    constexpr double for_ever_ns = 1e18;
    const double earned_in_ns = lost_per_time_held * static_cast<double>(held.count()) / share_;
    const int64_t from_ns = std::max(affordable_ns_.load(), now_ns - longest_saving.count());
    affordable_ns_ = std::min(from_ns, INT64_MAX / 2) +
                     static_cast<int64_t>(std::min(earned_in_ns, for_ever_ns));
  }

 private:
  double share_;
  std::atomic<int64_t> affordable_ns_ = 0;
};

}  // namespace gpuprofile::capture
