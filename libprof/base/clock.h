// The one clock behind every time in a log.
#pragma once

#include <chrono>
#include <cstdint>

namespace gpuprofile {

using Duration = std::chrono::nanoseconds;

inline int64_t monotonic_ns() {
  return Duration(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// For what is done at intervals: true if `next_ns` has come, which then moves on by `interval`.
inline bool is_due(int64_t& next_ns, Duration interval, int64_t now_ns) {
  if (now_ns < next_ns) return false;
  next_ns = now_ns + interval.count();
  return true;
}

}  // namespace gpuprofile
