// How long one launch took, worked out from its bracket.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "capture/sampling/launcher.h"

namespace gpuprofile::capture {

struct Timing {
  /// Events leave a kernel alone on its stream, where its time differs by up to this share.
  static constexpr double bias_share = 0.015;

  /// When it was launched.
  int64_t at_ns = 0;
  /// For how long it kept the GPU busy.
  int64_t ns = 0;
  /// How far off that may be.
  int64_t error_ns = 0;
  /// It was not held, and may say little of other launches.
  bool is_rough = false;
  /// For a graph that was timed node by node, in the order of its work.
  std::vector<int64_t> nodes_ns;
  /// How much launches near it differ, as a standard deviation.
  double spread_ns = 0;
  /// There is no other to compare it with, so that is a guess.
  bool is_alone = true;

  /// What it stands for in the current period.
  struct Booked {
    int64_t own = 0;
    int64_t others = 0;
    int64_t others_ns = 0;
    int64_t bytes = 0;
    int64_t max_blocks = 0;
  } booked;

  /// Of `booked.others_ns`.
  double variance() const {
    const auto others = static_cast<double>(booked.others);
    // They differ from it, and from one another.
    return (others * others + others) * spread_ns * spread_ns;
  }

  /// Of all that it stands for.
  Uncertainty uncertainty() const {
    const auto errors_ns = static_cast<double>(error_ns * (booked.own + booked.others));
    return {variance(), errors_ns + bias_share * static_cast<double>(total_ns())};
  }
  int64_t total_ns() const { return ns * booked.own + booked.others_ns; }
};

/// Null if the closed bracket says nothing of that. `size` is the launch's blocks or bytes.
std::shared_ptr<Timing> timing_of(const cupti::BracketReading& reading, const Launcher& launcher,
                                  int64_t size);

}  // namespace gpuprofile::capture
