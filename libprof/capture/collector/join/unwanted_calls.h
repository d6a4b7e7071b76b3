// The launch calls whose records are to be thrown away.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>

namespace gpuprofile::capture {

/// CUPTI records for a little longer than a window lasts, or throughout for PC sampling. The calls
/// made meanwhile are kept as runs of correlation ids, so that any other record is logged, even if
/// its call is unknown.
///
/// Used by the collector alone. Ids wrap round, so only their differences are compared.
class UnwantedCalls {
 public:
  void add(uint32_t correlation) {
    if (!std::exchange(in_run_, true)) {
      while (!runs_.empty() && (runs_.size() == max_runs ||
                                static_cast<int32_t>(correlation - runs_.front().first) > max_age))
        runs_.pop_front();
      runs_.push_back({correlation, correlation});
    }
    Run& run = runs_.back();
    if (static_cast<int32_t>(correlation - run.last) > 0) run.last = correlation;
    if (static_cast<int32_t>(correlation - run.first) < 0) run.first = correlation;
    if (run.last - run.first > max_age) run.first = run.last - max_age;
  }
  /// A wanted launch was made.
  void end_run() { in_run_ = false; }

  bool contains(uint32_t correlation) const {
    // Threads race for their ids, so neighbouring runs may be out of order.
    constexpr ptrdiff_t neighbours = 64;
    const auto near = std::ranges::partition_point(
        runs_, [&](const Run& run) { return static_cast<int32_t>(correlation - run.last) > 0; });
    return std::any_of(near - std::min(neighbours, near - runs_.begin()),
                       near + std::min(neighbours, runs_.end() - near), [&](const Run& run) {
                         return correlation - run.first <= run.last - run.first;
                       });
  }

 private:
  static constexpr size_t max_runs = 1U << 18U;
  static constexpr int32_t max_age = 1 << 30;

  struct Run {
    uint32_t first;
    uint32_t last;
  };

  std::deque<Run> runs_;
  bool in_run_ = false;
};

}  // namespace gpuprofile::capture
