// One thread waking another.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <ctime>

#include "base/clock.h"

namespace gpuprofile::capture {

/// A flag that threads can wait for. It takes no lock, so a signal handler may use it: programs
/// call _exit from theirs.
class Wakeup {
 public:
  void raise() {
    if (raised_.exchange(1) == 0) syscall(SYS_futex, &raised_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }
  void lower() { raised_ = 0; }
  bool raised() const { return raised_ != 0; }

  /// False if `patience` ran out first.
  bool wait(Duration patience) const {
    constexpr int64_t second_ns = 1'000'000'000;
    const int64_t deadline_ns = monotonic_ns() + patience.count();
    for (int64_t left_ns = patience.count(); !raised() && left_ns > 0;
         left_ns = deadline_ns - monotonic_ns()) {
      const timespec left{left_ns / second_ns, left_ns % second_ns};
      syscall(SYS_futex, &raised_, FUTEX_WAIT_PRIVATE, 0, &left);
    }
    return raised();
  }

 private:
  std::atomic<uint32_t> raised_ = 0;
};

}  // namespace gpuprofile::capture
