// How near a kernel comes to the GPU's peaks, and what holds it back.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/counters/readings.h"
#include "analysis/kernel_totals.h"
#include "base/enum_words.h"

namespace gpuprofile::tool {

/// Above this share of its peak, a unit is what limits a kernel.
inline constexpr double saturated_share = 0.6;
/// A share moves by about this much from pass to pass, so one that is nearer to that decides
/// nothing.
inline constexpr double share_noise = 0.02;
/// Above this, it does so whatever the units that were not counted are doing.
inline constexpr double decisive_share = 0.8;

/// `none` if the counters do not tell.
WORD_ENUM(Limiter, memory, compute, latency)

struct Load {
  /// Such as "dram" or "fp32", or a reason for stalling.
  std::string unit;
  double share = 0;
};

/// A kernel's place under the roofs of device memory and of the precision that it is busiest with.
struct Roofline {
  /// "fp32", "fp64", "fp16" or "tensor".
  std::string_view precision;
  double flops_per_second = 0;
  double bytes_per_second = 0;
  double peak_flops_per_second = 0;
  double peak_bytes_per_second = 0;

  double flops_per_byte() const { return flops_per_second / bytes_per_second; }
  /// The most that a kernel with as many operations for each byte could do.
  double roof_flops_per_second() const;
  /// The roof above it.
  Limiter roof() const;
};

struct KernelLimits {
  /// The busiest of the units that were counted.
  std::optional<Load> memory;
  std::optional<Load> compute;
  /// All of them, busiest first.
  std::vector<Load> units;
  /// Those that a verdict may need, and that were not counted.
  std::vector<std::string_view> uncounted;
  /// What warps waited for, most first.
  std::vector<Load> stalls;
  Limiter limiter{};
  std::optional<Roofline> roofline;

  bool known() const { return memory || compute || !stalls.empty(); }
};

KernelLimits limits_of(const KernelSummary& kernel);

/// The load of the atomic unit in the L2 cache's busiest slice, if that holds the kernel up.
MaybeNumber saturated_atomics(const Readings& readings);

}  // namespace gpuprofile::tool
