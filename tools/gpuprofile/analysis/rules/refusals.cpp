// What the driver or the GPU would not do.
#include "analysis/rules/locating.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {
namespace {

std::string request_text(const FailedLaunch& launch) {
  if (!launch.grid || !launch.block) return "";
  const auto sides = [](const Extent& e) { return formatted("{}×{}×{}", e[0], e[1], e[2]); };
  return formatted(" (grid {}, block {}{})", sides(*launch.grid), sides(*launch.block),
                   launch.smem_dynamic > 0 ? formatted(", {} of dynamic shared memory",
                                                       bytes_text(*launch.smem_dynamic))
                                           : "");
}

}  // namespace

std::vector<Finding> failed_launch(const Profile& profile) {
  std::vector<Finding> found;
  for (const auto& [launch, failures] : profile.get<FailedLaunches>().counts()) {
    const Total count = failures.count();
    const Finding finding{
        .text =
            formatted("{}{} failed {} with {}, and did not run. Check {}, and call "
                      "cudaGetLastError after each launch.",
                      launch.name, request_text(launch),
                      count == 1 ? "once" : counted(count, "time"), launch.error,
                      launch.is_kernel ? "its shape against the GPU's limits" : "its arguments"),
        .kernel = launch.is_kernel ? launch.name : ""};
    found.push_back(located(profile, finding, "It was launched at", failures));
  }
  return found;
}

std::vector<Finding> throttled(const Profile& profile) {
  const auto& processes = profile.processes();
  std::vector<Finding> found;
  for (const GpuReadings& gpu : profile.get<GpuHealth>().by_gpu(processes)) {
    const OptionalInt low_mhz = gpu.throttled_sm_mhz.mean();
    const OptionalInt full_mhz = std::max(gpu.device.max_sm_mhz, gpu.sm_mhz.max);
    if (low_mhz < 1 || low_mhz >= full_mhz) continue;
    // Against the time of the GPU's own processes: one slow GPU holds a whole job back.
    Usage usage;
    for (const ProcessId id : gpu.processes) {
      const Usage each = profile.get<BusyTime>().of(id);
      usage.busy_ns += each.busy_ns / std::max<int64_t>(each.devices, 1);
      usage.span_ns += each.span_ns / std::max<int64_t>(each.devices, 1);
    }
    const Total ns = part_of(
        usage.busy_ns, ratio(gpu.throttled, gpu.throttle_known) * (1 - ratio(*low_mhz, *full_mhz)));
    if (!matters(ns, usage.span_ns)) continue;
    std::string reasons;
    for (const std::string& reason : gpu.reasons) reasons += (reasons.empty() ? "" : ", ") + reason;
    const Finding finding{
        .text = formatted("GPU {}{} was throttled ({}) in {} of {}, to {} MHz of {}. Check its {} "
                          "with nvidia-smi -q, and compare times only at equal clocks.",
                          gpu.device.device, gpu.host.empty() ? "" : " of " + gpu.host, reasons,
                          grouped(gpu.throttled), counted(gpu.throttle_known, "reading"),
                          grouped(*low_mhz), grouped(*full_mhz),
                          reasons == "power" ? "power limit" : "cooling and power"),
        .at_stake_ns = ns,
        .rank =
            gpu.processes.size() == 1 ? processes[gpu.processes[0]].process.rank : OptionalInt()};
    found.push_back(with_example_of(profile, finding, gpu.processes.front()));
  }
  return found;
}

}  // namespace gpuprofile::tool::rules
