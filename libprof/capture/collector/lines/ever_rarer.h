// When to write totals of which there are many, and whose shares change little.
#pragma once

#include <algorithm>

#include "base/clock.h"

namespace gpuprofile::capture {

/// 4 s after it is first asked, and then each time that its age has grown threefold, or by ten
/// minutes.
class EverRarer {
 public:
  bool is_due(int64_t now_ns) {
    using namespace std::chrono_literals;
    if (first_ns_ == 0) first_ns_ = now_ns;
    const Duration age(now_ns - first_ns_);
    if (age < due_) return false;
    due_ = std::min<Duration>(3 * age, age + 10min);
    return true;
  }

 private:
  int64_t first_ns_ = 0;
  Duration due_ = std::chrono::seconds(4);
};

}  // namespace gpuprofile::capture
