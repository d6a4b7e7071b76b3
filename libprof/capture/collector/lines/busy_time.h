// For how long at least one thing ran on a device, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpuprofile::capture {

/// Work may come in any order, as long as none starts before a time that has been settled.
class BusyTime {
 public:
  struct Stretch {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    int64_t busy_ns = 0;
  };

  void add(int64_t start_ns, int64_t end_ns);
  /// Adds up and forgets what lies before this time, or before the last end if that is earlier.
  void settle(int64_t until_ns);
  /// What was settled since the last call.
  Stretch take();

  /// Of all work so far: the time that it kept the device busy, over the sum of its times.
  double unhidden_share() const;
  size_t unsettled() const { return open_.size(); }

 private:
  std::vector<std::pair<int64_t, int64_t>> open_;
  Stretch settled_;
  int64_t all_busy_ns_ = 0;
  int64_t all_work_ns_ = 0;
};

}  // namespace gpuprofile::capture
