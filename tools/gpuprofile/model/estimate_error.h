// How far off a sum of times from `summary` or `interval` lines may be.
#pragma once

#include <algorithm>

#include "record/records.h"
#include "record/uncertainty.h"

namespace gpuprofile::tool {

class EstimateError {
 public:
  /// Takes a line's `error_ns` and `bias_ns`.
  void add(bool estimated, OptionalInt error_ns, OptionalInt bias_ns) {
    is_unstated_ |= estimated && !error_ns;
    if (error_ns > 0)
      sum_ += Uncertainty::of(*error_ns,
                              std::clamp<int64_t>(bias_ns.value_or(*error_ns), 0, *error_ns));
  }
  void add(const Summary& line) { add(line.estimated > 0, line.error_ns, line.bias_ns); }
  void add(const Interval& line) { add(line.estimated, line.error_ns, line.bias_ns); }
  void merge(const EstimateError& other) {
    is_unstated_ |= other.is_unstated_;
    sum_ += other.sum_;
  }

  /// 0 for what was measured. Empty if a log gave an estimate without its error.
  OptionalInt ns() const { return is_unstated_ ? OptionalInt() : sum_.error_ns(); }

 private:
  Uncertainty sum_;
  bool is_unstated_ = false;
};

}  // namespace gpuprofile::tool
