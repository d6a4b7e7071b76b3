// What a kernel's launches take besides time on the GPU: of an SM, and of the host.
#pragma once

#include <compare>
#include <optional>
#include <tuple>

#include "model/durations.h"

namespace gpuprofile::tool {

/// Static and dynamic together.
OptionalInt smem_bytes_of(const auto& line) {
  if (!line.smem_static && !line.smem_dynamic) return std::nullopt;
  return saturated(Total{line.smem_static.value_or(0)} + line.smem_dynamic.value_or(0));
}

struct Resources {
  OptionalInt regs;
  OptionalInt smem_bytes;
  OptionalInt local_bytes;
  std::optional<double> occupancy;
  OccupancyLimit occupancy_limit{};
  auto operator<=>(const Resources&) const = default;
};

class KernelNeeds {
 public:
  void add(const Kernel& launch) {
    // Each node of a graph tells of the one call that launched them all.
    if (launch.cpu_ns > 0 && !launch.graph) {
      cpu_ns_ += *launch.cpu_ns;
      ++calls_;
    }
    if (launch.gpu_ns < longest_ns_) return;
    offer(launch.gpu_ns, {launch.regs, smem_bytes_of(launch), launch.local_bytes, launch.occupancy,
                          launch.occupancy_limit});
  }
  void add(const Summary& summary) { offer({}, {summary.regs, smem_bytes_of(summary)}); }
  void merge(const KernelNeeds& other) {
    cpu_ns_ += other.cpu_ns_;
    calls_ += other.calls_;
    offer(other.longest_ns_, other.resources_);
  }

  /// Of the longest launch that has any.
  const Resources& resources() const { return resources_; }
  /// In one launch call.
  std::optional<Total> mean_cpu_ns() const {
    if (calls_ == 0) return std::nullopt;
    return (cpu_ns_ + (calls_ / 2)) / calls_;
  }

 private:
  void offer(OptionalInt ns, const Resources& resources) {
    if (resources == Resources() || std::tie(ns, resources) < std::tie(longest_ns_, resources_))
      return;
    longest_ns_ = ns;
    resources_ = resources;
  }

  OptionalInt longest_ns_;
  Resources resources_;
  Total cpu_ns_ = 0;
  int64_t calls_ = 0;
};

}  // namespace gpuprofile::tool
