// How far off an estimated time may be.
#pragma once

#include <cstdint>

namespace gpuprofile {

/// That of a sum is the sum of its terms'. Chance averages out over many, and bias does not.
struct Uncertainty {
  /// Of the part that is due to which launches were timed.
  double variance = 0;
  /// The most by which the way of measuring may be off.
  double bias_ns = 0;

  /// From a line's `error_ns` and `bias_ns`.
  static Uncertainty of(int64_t error_ns, int64_t bias_ns) {
    const double deviation = static_cast<double>(error_ns - bias_ns) / 2;
    return {deviation * deviation, static_cast<double>(bias_ns)};
  }

  Uncertainty& operator+=(const Uncertainty& other) {
    variance += other.variance;
    bias_ns += other.bias_ns;
    return *this;
  }

  double deviation_ns() const { return __builtin_sqrt(variance); }
  /// The truth should lie within this much of the estimate, 19 times in 20.
  int64_t error_ns() const {
    constexpr double most = 9e18;
    const double ns = bias_ns + 2 * deviation_ns();
    return static_cast<int64_t>(ns < most ? ns : most);
  }
};

}  // namespace gpuprofile
