// Keeps any number of small values in bounded memory.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "model/spill/packed_run.h"

namespace gpuprofile::tool {

/// For values that are seldom needed again, and so not worth sorting.
template <class T>
  requires std::is_trivially_copyable_v<T>
class SpillingList {
 public:
  static constexpr size_t capacity = (size_t{4} << 20) / sizeof(T);

  void add(const T& value) {
    if (values_.size() == capacity) {
      if (!file_) file_.emplace();
      runs_.emplace_back(values_, *file_);
      values_.clear();
    }
    values_.reserve(capacity);
    values_.push_back(value);
  }

  /// Calls `take` with each value, in no particular order, and leaves the list empty.
  void drain(auto&& take) {
    for (const T& value : values_) take(value);
    for (; file_ && !runs_.empty(); runs_.pop_back()) {
      PackedRun<T>& run = runs_.back();
      for (bool more = run.begin(*file_); more; more = run.advance(*file_)) take(run.value());
    }
    *this = {};
  }

 private:
  std::vector<T> values_;
  std::optional<SpillFile> file_;
  std::vector<PackedRun<T>> runs_;
};

}  // namespace gpuprofile::tool
