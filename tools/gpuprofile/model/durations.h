// Statistics of how long operations took on the GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "model/estimate_error.h"
#include "record/histogram.h"
#include "record/records.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// Empty if it was not measured. No operation takes no time: a zero is a timestamp that was lost.
inline OptionalInt measured_ns(const Operation& operation) {
  // Built anew: copying the optional goes through memory, and stalls every analysis for each
  // launch.
  const int64_t ns = operation.gpu_ns.value_or(0);
  if (ns <= 0) return std::nullopt;
  return ns;
}

/// Whether it has a place on a timeline.
inline bool is_placed(const Operation& operation) {
  return operation.start_ns && operation.gpu_ns > 0;
}

/// A time that is absent or negative takes no room on a timeline.
inline int64_t length_of(OptionalInt ns) { return std::max<int64_t>(ns.value_or(0), 0); }

/// No more than the part of it that is not busy.
inline int64_t unknown_in(const Interval& interval) {
  return std::min(length_of(interval.unknown_ns),
                  length_of(length_of(interval.span_ns) - length_of(interval.busy_ns)));
}

/// The nearest int64_t. A log may hold any number, and sums of them must not wrap round.
inline int64_t saturated(Total number) {
  using Limits = std::numeric_limits<int64_t>;
  return static_cast<int64_t>(std::clamp<Total>(number, Limits::min(), Limits::max()));
}

/// How many of a summary's launches its times stand for.
inline int64_t timed_count(const Summary& summary) {
  if (summary.count < 1 || summary.total_ns <= 0) return 0;
  return summary.count - std::clamp<int64_t>(summary.untimed.value_or(0), 0, summary.count);
}

/// An operation with no time is counted, and kept out of all else.
class Durations {
 public:
  void add(OptionalInt ns) {
    ++count_;
    if (!ns) return;
    ++timed_;
    total_ns_ += *ns;
    widen(*ns);
    histogram_.add(*ns);
  }
  void add(const Summary& summary);
  void merge(const Durations& other);

  int64_t count() const { return saturated(count_); }
  int64_t untimed() const { return saturated(count_ - timed_); }
  /// Of `count`: those that were not timed, and are taken to be like those that were.
  int64_t estimated() const { return saturated(estimated_); }
  Total total_ns() const { return total_ns_; }
  const EstimateError& error() const { return error_; }
  OptionalInt min_ns() const { return min_ns_; }
  OptionalInt max_ns() const { return max_ns_; }
  const Histogram& histogram() const { return histogram_; }

  OptionalInt mean_ns() const {
    if (timed_ == 0) return std::nullopt;
    return static_cast<int64_t>((total_ns_ + (timed_ / 2)) / timed_);
  }

  OptionalInt percentile_ns(int percent) const {
    const OptionalInt middle = histogram_.percentile(percent);
    return std::clamp(middle, min_ns_, max_ns_);
  }

 private:
  void widen(int64_t ns) {
    min_ns_ = std::min(min_ns_.value_or(ns), ns);
    max_ns_ = std::max(max_ns_.value_or(ns), ns);
  }

  Total count_ = 0;
  Total timed_ = 0;
  Total estimated_ = 0;
  Total total_ns_ = 0;
  EstimateError error_;
  OptionalInt min_ns_;
  OptionalInt max_ns_;
  Histogram histogram_;
};

/// The values of a map, which each have their Durations in `times`, by total time, descending.
template <class Map>
auto by_total_time(const Map& map) {
  std::vector<const typename Map::mapped_type*> list;
  list.reserve(map.size());
  for (const auto& [key, value] : map) list.push_back(&value);
  std::ranges::stable_sort(list, {}, [](const auto* each) { return -each->times.total_ns(); });
  return list;
}

/// Of all the values of such a map.
Total total_time_ns(const auto& map) {
  Total total_ns = 0;
  for (const auto& [key, value] : map) total_ns += value.times.total_ns();
  return total_ns;
}

}  // namespace gpuprofile::tool
