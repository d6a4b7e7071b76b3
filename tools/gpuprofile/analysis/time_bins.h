// How much of something there was in each part of a run whose length is not known beforehand.
#pragma once

#include <cstddef>
#include <vector>

#include "text/units.h"

namespace gpuprofile::tool {

/// A fixed number of bins from time 0, which double in width whenever the run outgrows them.
class TimeBins {
 public:
  /// Spreads `amount` evenly from `from_ns` to `to_ns`. Neither may be negative.
  void add(Total from_ns, Total to_ns, Total amount);

  /// The end of the last stretch.
  Total end_ns() const { return end_ns_; }
  /// The amounts in that many equal parts of the time up to `until_ns`.
  std::vector<double> in_parts(size_t parts, Total until_ns) const;

 private:
  static constexpr size_t bin_count = 8192;

  void widen();

  std::vector<double> bins_ = std::vector<double>(bin_count);
  /// A bin is 2 to this power wide, in nanoseconds.
  int shift_ = 0;
  Total end_ns_ = 0;
};

}  // namespace gpuprofile::tool
