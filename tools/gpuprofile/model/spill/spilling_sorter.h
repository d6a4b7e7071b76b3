// Sorts any number of small values in bounded memory.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <queue>
#include <type_traits>
#include <vector>

#include "model/spill/packed_run.h"

namespace gpuprofile::tool {

/// The order of values that need only be kept, and not sorted.
struct AnyOrder {
  bool operator()(const auto& /*a*/, const auto& /*b*/) const { return false; }
};

/// Each time its memory is full it writes a sorted run to a SpillFile, and in the end it merges the
/// runs.
template <class T, class Order = std::less<>>
  requires std::is_trivially_copyable_v<T>
class SpillingSorter {
 public:
  explicit SpillingSorter(size_t max_bytes = size_t{24} << 20)
      : capacity_(std::max<size_t>(max_bytes / sizeof(T), 1)) {}

  void add(const T& value) {
    if (values_.size() == capacity_) spill();
    if (values_.empty()) values_.reserve(capacity_);
    values_.push_back(value);
  }

  /// Takes over the values of a sorter that another thread has filled.
  void merge(SpillingSorter other) {
    if (!other.values_.empty()) other.spill();
    std::ranges::move(other.files_, std::back_inserter(files_));
    std::ranges::move(other.runs_, std::back_inserter(runs_));
  }

  /// The least value, or null. Once, after the last is added. It lasts until `next` is called.
  const T* first() {
    if (runs_.empty()) {
      sort();
      return values_.empty() ? nullptr : values_.data();
    }
    spill();
    values_ = std::vector<T>();
    for (Run& run : runs_) {
      if (run.begin(merging_bytes / runs_.size())) waiting_.push(&run);
    }
    return switch_run();
  }

  /// Null after the last value.
  const T* next() {
    if (runs_.empty()) return ++position_ < values_.size() ? &values_[position_] : nullptr;
    if (!current_->advance()) return switch_run();
    // Runs seldom overlap, so one stays ahead for long.
    if (waiting_.empty() || !Later()(current_, waiting_.top())) return &current_->value();
    waiting_.push(current_);
    return switch_run();
  }

  /// Calls `take` with each value in ascending order, and leaves the sorter empty.
  void drain(auto&& take) {
    for (const T* value = first(); value != nullptr; value = next()) take(*value);
    clear();
  }

  void clear() { *this = SpillingSorter(capacity_ * sizeof(T)); }

 private:
  static constexpr size_t merging_bytes = size_t{8} << 20;

  using Run = PackedRun<T>;
  struct Later {
    bool operator()(const Run* a, const Run* b) const { return Order()(b->value(), a->value()); }
  };

  // Logs are nearly in order, which is a merge sort's best case and can be std::sort's worst. It
  // borrows half as much memory again.
  void sort() {
    if (!std::is_sorted(values_.begin(), values_.end(), Order()))
      std::stable_sort(values_.begin(), values_.end(), Order());
  }

  void spill() {
    sort();
    if (files_.empty()) files_.push_back(std::make_unique<SpillFile>());
    runs_.emplace_back(values_, *files_.front());
    values_.clear();
  }

  const T* switch_run() {
    if (waiting_.empty()) return nullptr;
    current_ = waiting_.top();
    waiting_.pop();
    return &current_->value();
  }

  size_t capacity_;
  std::vector<T> values_;
  std::vector<std::unique_ptr<SpillFile>> files_;
  std::vector<Run> runs_;
  // Where reading has got to: in `values_` if nothing was spilled, and else in the runs.
  size_t position_ = 0;
  Run* current_ = nullptr;
  std::priority_queue<Run*, std::vector<Run*>, Later> waiting_;
};

}  // namespace gpuprofile::tool
