// CUPTI's host functions for counters. The catalogue is the real one; the values are not.
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "fake_cuda/counters/ranges.h"
#include "fake_cuda/cupti/hooks.h"

using namespace fake_cuda;

namespace {

/// For each host object, whether each call that added metrics to it named the memory stall.
std::mutex additions_mutex;
std::map<const void*, std::vector<bool>> additions;

/// Metrics get their passes in the order of the calls that add them, and in any order within a
/// call.
bool memory_stall_is_in_first_pass(const void* host) {
  const std::lock_guard lock(additions_mutex);
  const std::vector<bool>& calls = additions[host];
  return calls.size() > 1 && calls.front();
}

/// Each warp lives for 100 cycles: it waits 88 for memory and 11 for its last instruction, and
/// issues in one. A later pass finds the caches warm and waits 48, and that one counts the lives.
std::optional<double> warp_state_value(std::string_view metric, const Range& range,
                                       const void* host) {
  const int memory_cycles = !range.several_passes || memory_stall_is_in_first_pass(host) ? 88 : 48;
  const double active_cycles = range.several_passes ? 60 : 100;
  if (metric == "smsp__warps_active.sum") return active_cycles * range.warps;
  if (!metric.starts_with("smsp__warp_issue_stalled_") &&
      !metric.starts_with("smsp__warps_issue_stalled_"))
    return std::nullopt;
  double cycles = 0;
  for (const auto& [state, length] : {std::pair{"stalled_long_scoreboard", memory_cycles},
                                      {"stalled_wait", 11},
                                      {"stalled_selected", 1}}) {
    if (metric.find(state) != std::string_view::npos) cycles = length;
  }
  if (metric.ends_with(".sum")) return cycles * range.warps;
  return (metric.ends_with(".pct") ? 100 : 1) * cycles / active_cycles;
}

/// Each warp loads once and stores once, and each thread moves 32 bytes either way.
double value_of(std::string_view metric, const Range& range, const void* host) {
  if (range.passes_missing > 0) return std::numeric_limits<double>::quiet_NaN();
  const std::map<std::string_view, double> exact{
      {"gpu__time_duration.sum", range.duration_ns},
      {"sm__ctas_launched.sum", range.blocks},
      {"smsp__threads_launched.sum", range.threads},
      {"smsp__inst_executed_op_global_st.sum", range.warps + (range.patched ? 1 : 0)},
  };
  if (exact.contains(metric)) return exact.at(metric);
  if (const std::optional value = warp_state_value(metric, range, host)) return *value;
  // The L2 cache's hits and lookups are counted in different passes, beside other traffic.
  if (metric == "lts__t_sector_hit_rate.pct") return 100.5;
  if (metric.find(".pct") != std::string_view::npos) return 50;
  if (range.start_ns != 0) {
    if (!metric.starts_with("dram")) return 0;
    return metric.find("read") != std::string_view::npos ? range.dram_read_bytes
                                                         : range.dram_write_bytes;
  }
  const bool bytes = metric.find("bytes") != std::string_view::npos;
  const double total = bytes ? 32 * range.threads : range.warps;
  return metric.ends_with(".per_second") ? total / range.duration_ns * 1e9 : total;
}

}  // namespace

size_t fake_cuda::passes_of(std::span<const uint8_t> config) {
  std::vector<uint8_t> image(config.begin(), config.end());
  CUpti_Profiler_Host_GetNumOfPasses_Params passes{
      .structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
      .configImageSize = image.size(),
      .pConfigImage = image.data()};
  REAL_CUPTI(cuptiProfilerHostGetNumOfPasses)(&passes);
  return passes.numOfPasses;
}

#define FORWARD_HOST(name)                                                           \
  CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params* params) { \
    FAKE_CUDA_MAY_FAIL(CUptiResult);                                                 \
    return REAL_CUPTI(cuptiProfilerHost##name)(params);                              \
  }

FORWARD_HOST(Deinitialize)
FORWARD_HOST(GetSupportedChips)
FORWARD_HOST(GetBaseMetrics)
FORWARD_HOST(GetSubMetrics)
FORWARD_HOST(GetMetricProperties)
FORWARD_HOST(GetConfigImageSize)
FORWARD_HOST(GetConfigImage)
FORWARD_HOST(GetNumOfPasses)

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  // The profiler looks for this beside the fake, where it is not.
  const std::string real = REAL_CUPTI_PATH;
  dlopen((real.substr(0, real.rfind('/')) + "/libnvperf_host.so").c_str(), RTLD_LAZY);
  const CUptiResult result = REAL_CUPTI(cuptiProfilerHostInitialize)(params);
  const std::lock_guard lock(additions_mutex);
  additions.erase(params->pHostObject);
  return result;
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const std::lock_guard lock(additions_mutex);
  additions[params->pHostObject].push_back(std::ranges::any_of(
      std::span(params->ppMetricNames, params->numMetrics), [](std::string_view name) {
        return name.find("long_scoreboard") != std::string_view::npos;
      }));
  return REAL_CUPTI(cuptiProfilerHostConfigAddMetrics)(params);
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const Range range = range_at(params->pCounterDataImage, params->rangeIndex);
  for (size_t i = 0; i < params->numMetrics; ++i) {
    params->pMetricValues[i] = value_of(params->ppMetricNames[i], range, params->pHostObject);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*params*/) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (cupti_version() < cupti_12_6) {
    std::fputs("the profiler was started before CUPTI 12.6, which can crash\n", stderr);
    std::abort();
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const char* chip = std::getenv("FAKE_CUDA_CHIP");
  params->pChipName = chip != nullptr ? chip : "GH100";
  return CUPTI_SUCCESS;
}
