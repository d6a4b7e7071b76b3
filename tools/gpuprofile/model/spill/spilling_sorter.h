// Sorts any number of small values in bounded memory.
#pragma once

#include <algorithm>
#include <optional>
#include <queue>
#include <type_traits>
#include <vector>

#include "model/spill/packed_run.h"

namespace gpuprofile::tool {

/// Orders by T's `<`. Each time its memory is full it writes a sorted run to a temporary file, and
/// in the end it merges the runs through no more memory than that.
template <class T>
  requires std::is_trivially_copyable_v<T>
class SpillingSorter {
 public:
  static constexpr size_t default_bytes = size_t{24} << 20;

  explicit SpillingSorter(size_t max_bytes = default_bytes)
      : capacity_(std::max<size_t>(max_bytes / sizeof(T), 1)) {}

  void add(const T& value) {
    if (values_.size() == capacity_) spill();
    values_.reserve(capacity_);
    values_.push_back(value);
  }

  /// Calls `take` with each value in ascending order, and leaves the sorter empty.
  void drain(auto&& take) {
    if (file_) {
      spill();
      merge(*file_, take);
    } else {
      sort();
      for (const T& value : values_) take(value);
    }
    *this = SpillingSorter(capacity_ * sizeof(T));
  }

 private:
  using Run = PackedRun<T>;

  // Logs are nearly in order, which is a merge sort's best case and can be std::sort's worst. It
  // borrows half as much memory again.
  void sort() {
    if (!std::is_sorted(values_.begin(), values_.end()))
      std::stable_sort(values_.begin(), values_.end());
  }

  void spill() {
    sort();
    if (!file_) file_.emplace();
    runs_.emplace_back(values_, *file_);
    values_.clear();
  }

  void merge(SpillFile& file, auto&& take) {
    values_ = std::vector<T>();
    const auto later = [](const Run* a, const Run* b) { return b->value() < a->value(); };
    std::priority_queue<Run*, std::vector<Run*>, decltype(later)> waiting(later);
    for (Run& run : runs_) {
      if (run.begin(file, capacity_ * sizeof(T) / runs_.size())) waiting.push(&run);
    }
    while (!waiting.empty()) {
      Run* run = waiting.top();
      waiting.pop();
      // Runs seldom overlap, so one stays ahead for long.
      bool more = false;
      do {
        take(run->value());
        more = run->advance(file);
      } while (more && (waiting.empty() || !later(run, waiting.top())));
      if (more) waiting.push(run);
    }
  }

  size_t capacity_;
  std::vector<T> values_;
  std::optional<SpillFile> file_;
  std::vector<Run> runs_;
};

}  // namespace gpuprofile::tool
