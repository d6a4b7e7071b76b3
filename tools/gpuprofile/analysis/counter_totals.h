// The counters of one kernel, combined across its launches.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "analysis/counters/meanings.h"
#include "model/by_name.h"
#include "record/records.h"
#include "text/units.h"

namespace gpuprofile::tool {

struct CombinedCounter {
  std::string name;
  std::string unit;
  Combine combine{};
  double value = 0;
  /// How many were counted.
  int64_t launches = 0;

  /// In today's metrics, if the log says.
  std::string expression;
  /// Weighted, as for a ratio.
  double mean = 0;
  double per_launch = 0;
  /// Over the counted launches that have a time.
  std::optional<double> per_second;
};

/// What a launch was given of an SM.
struct CountedLaunch {
  OptionalInt gpu_ns;
  std::optional<Extent> grid;
  std::optional<Extent> block;
  OptionalInt blocks_per_sm;
  OptionalInt regs;
  Total smem_bytes = 0;
  std::optional<double> occupancy;
  OccupancyLimit occupancy_limit{};

  auto operator<=>(const CountedLaunch&) const = default;
};

/// The blocks of a grid, or the threads of a block. 1 if it is not known.
double volume_of(const std::optional<Extent>& extent);

/// Keeps every way of combining, since the `counter` line that picks one may come last.
class CounterTotals {
 public:
  /// One that has counters.
  void add(const Kernel& launch);

  /// By name, in any letter case, and without the ambiguous. A counter with no definition is given
  /// as its mean, which is never absurd.
  std::vector<CombinedCounter> combined(const CounterMeanings& meanings) const;
  /// Of those that were counted.
  const CountedLaunch& longest() const { return longest_; }

 private:
  struct Sums {
    int64_t launches = 0;
    /// The wider type keeps counts exact up to 2^64.
    long double sum = 0;
    long double weighted_sum = 0;
    long double weight = 0;
    long double timed_sum = 0;
    long double ns = 0;
    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();

    void merge(const Sums& other);
  };

  /// With the spellings of one name joined under the last of them.
  ByName<Sums> joined() const;

  ByName<Sums> sums_;
  CountedLaunch longest_;
};

}  // namespace gpuprofile::tool
