// For how long at least one thing ran on a device, in bounded memory.
#pragma once

#include <algorithm>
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

  void add(int64_t start_ns, int64_t end_ns) { open_.emplace_back(start_ns, end_ns); }
  /// Adds up and forgets what lies before this time, or before the last end if that is earlier.
  void settle(int64_t until_ns) {
    if (!std::ranges::is_sorted(open_)) std::ranges::sort(open_);
    for (const auto& [start_ns, end_ns] : open_) {
      if (start_ns >= until_ns) break;
      if (settled_.end_ns == 0) settled_.start_ns = settled_.end_ns = start_ns;
      const int64_t from_ns = std::max(start_ns, settled_.end_ns);
      const int64_t to_ns = std::min(end_ns, until_ns);
      if (end_ns <= until_ns) all_work_ns_ += end_ns - start_ns;
      if (to_ns <= from_ns) continue;
      all_busy_ns_ += to_ns - from_ns;
      settled_.busy_ns += to_ns - from_ns;
      settled_.end_ns = to_ns;
    }

    std::erase_if(open_, [&](const auto& work) { return work.second <= until_ns; });
  }

  /// What was settled since the last call.
  Stretch take() {
    return std::exchange(settled_, {.start_ns = settled_.end_ns, .end_ns = settled_.end_ns});
  }

  /// Of all work so far: the time that it kept the device busy, over the sum of its times.
  double unhidden_share() const {
    return all_work_ns_ > all_busy_ns_
               ? static_cast<double>(all_busy_ns_) / static_cast<double>(all_work_ns_)
               : 1;
  }

  size_t unsettled() const { return open_.size(); }

 private:
  std::vector<std::pair<int64_t, int64_t>> open_;
  Stretch settled_;
  int64_t all_busy_ns_ = 0;
  int64_t all_work_ns_ = 0;
};

}  // namespace gpuprofile::capture
