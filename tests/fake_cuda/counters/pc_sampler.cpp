// CUPTI's PC sampling. Each of a kernel's first 64 instructions gets 10 samples that wait for
// memory and one that issues. The cubin that they are in is the file that FAKE_CUDA_CUBIN names.
#include <cupti_pcsampling.h>
#include <cupti_profiler_target.h>
#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>
#include <utility>

#include "fake_cuda/counters/ranges.h"
#include "fake_cuda/cupti/hooks.h"
#include "fake_cuda/driver/tracing.h"

using namespace fake_cuda;

namespace {

constexpr std::array reason_names{"smsp__pcsamp_sample_count",
                                  "smsp__pcsamp_warps_issue_stalled_long_scoreboard",
                                  "smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued",
                                  "smsp__pcsamp_warps_issue_stalled_selected"};
constexpr std::array<uint32_t, reason_names.size()> samples_by_reason{11, 10, 9, 1};

struct PcSampling {
  uint32_t period_exponent = 0;
  bool running = false;
  bool overflowed = false;
  /// A function's name, and an offset in it.
  std::deque<std::pair<const char*, uint64_t>> unread;
  uint64_t unattributed = 0;
};

std::mutex sampling_mutex;

std::map<CUcontext, PcSampling>& samplings() {
  static auto* const all = new std::map<CUcontext, PcSampling>;
  return *all;
}

/// The GPU's counters are held by whoever has locked the file that FAKE_CUDA_COUNTERS names.
bool lock_counters(int operation) {
  static const char* const path = std::getenv("FAKE_CUDA_COUNTERS");
  if (path == nullptr) return true;
  static const int file = open(path, O_RDONLY | O_CLOEXEC);
  std::this_thread::sleep_for(std::chrono::milliseconds(40));
  return flock(file, operation | LOCK_NB) == 0;
}

uint64_t crc_of(std::string_view cubin) { return std::hash<std::string_view>()(cubin); }

/// Announces the cubin on the first call, as lazy loading does inside a launch.
uint64_t load_cubin(CUcontext context) {
  static const uint64_t crc = [&] {
    const char* path = std::getenv("FAKE_CUDA_CUBIN");
    if (path == nullptr) return uint64_t{0};
    const std::string bytes = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    CUpti_ModuleResourceData module{.cubinSize = bytes.size(), .pCubin = bytes.data()};
    const CUpti_ResourceData data{.context = context, .resourceDescriptor = &module};
    attached_tool()->callback(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &data);
    return crc_of(bytes);
  }();
  return crc;
}

/// Each kernel that has run without concurrent tracing, and whether sampling was enabled the first
/// time.
std::map<std::string, bool>& attributable() {
  static auto* const all = new std::map<std::string, bool>;
  return *all;
}

void sample_work(const Work& work) {
  const auto* kernel = std::get_if<Kernel>(&work.what);
  if (kernel == nullptr) return;
  load_cubin(work.context);
  const std::lock_guard lock(sampling_mutex);
  const auto found = samplings().find(work.context);
  if (found == samplings().end() || !found->second.running) return;
  PcSampling& sampling = found->second;
  sampling.overflowed |= (1U << sampling.period_exponent) < setting("FAKE_CUDA_LEAST_PERIOD", 0);
  const auto& [name, is_known] = *attributable().try_emplace(*kernel->name, true).first;
  if (!is_known) sampling.unattributed += uint64_t{64} * samples_by_reason[0];
  // Concurrent tracing displaces the first instruction, whose samples are then nobody's.
  for (uint64_t instruction = work.traced_serially ? 0 : 1; is_known && instruction < 64;
       ++instruction)
    sampling.unread.emplace_back(name.c_str(), 16 * instruction);
}

}  // namespace

void fake_cuda::note_untraced(const Work& work) {
  const auto* kernel = std::get_if<Kernel>(&work.what);
  if (kernel == nullptr) return;
  const std::lock_guard lock(sampling_mutex);
  attributable().try_emplace(*kernel->name, samplings().contains(work.context));
}

bool fake_cuda::samples_instructions(CUcontext context) {
  const std::lock_guard lock(sampling_mutex);
  return samplings().contains(context);
}

CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  params->cubinCrc = crc_of({static_cast<const char*>(params->cubin), params->cubinSize});
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerGetCounterAvailability(
    CUpti_Profiler_GetCounterAvailability_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  params->counterAvailabilityImageSize = 1;
  if (params->pCounterAvailabilityImage == nullptr) return CUPTI_SUCCESS;
  return lock_counters(LOCK_EX) && lock_counters(LOCK_UN) ? CUPTI_SUCCESS
                                                          : CUPTI_ERROR_HARDWARE_BUSY;
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  set_work_hook(sample_work);
  const std::lock_guard lock(sampling_mutex);
  return samplings().try_emplace(params->ctx).second ? CUPTI_SUCCESS
                                                     : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  lock_counters(LOCK_UN);
  const std::lock_guard lock(sampling_mutex);
  samplings().erase(params->ctx);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  *params->numStallReasons = reason_names.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  for (uint32_t index = 0; const std::string_view name : reason_names) {
    std::memcpy(params->stallReasons[index], name.data(), name.size() + 1);
    params->stallReasonIndex[index] = index;
    ++index;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingSetConfigurationAttribute(
    CUpti_PCSamplingConfigurationInfoParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const std::lock_guard lock(sampling_mutex);
  for (const auto& info : std::span(params->pPCSamplingConfigurationInfo, params->numAttributes)) {
    if (info.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD)
      samplings().at(params->ctx).period_exponent =
          info.attributeData.samplingPeriodData.samplingPeriod;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (has_range_profiler(params->ctx)) return CUPTI_ERROR_INVALID_PARAMETER;
  if (!lock_counters(LOCK_EX)) {
    cuptiFinalize();
    return CUPTI_ERROR_HARDWARE_BUSY;
  }
  const std::lock_guard lock(sampling_mutex);
  samplings().at(params->ctx).running = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  wait_until_idle(params->ctx);
  const std::lock_guard lock(sampling_mutex);
  samplings().at(params->ctx).running = false;
  return params->ctx->error != CUDA_SUCCESS ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  // Fewer than there is room for, so that a caller has to come back for the rest.
  constexpr size_t at_a_time = 40;
  const uint64_t crc = load_cubin(params->ctx);
  const std::lock_guard lock(sampling_mutex);
  PcSampling& sampling = samplings().at(params->ctx);
  if (sampling.overflowed) return CUPTI_ERROR_OUT_OF_MEMORY;
  auto& data = *static_cast<CUpti_PCSamplingData*>(params->pcSamplingData);
  data.totalNumPcs = std::min(sampling.unread.size(), at_a_time);
  for (size_t i = 0; i < data.totalNumPcs; ++i, sampling.unread.pop_front()) {
    CUpti_PCSamplingPCData& entry = data.pPcData[i];
    entry.cubinCrc = crc;
    entry.functionName = const_cast<char*>(sampling.unread.front().first);
    entry.pcOffset = sampling.unread.front().second;
    entry.stallReasonCount = reason_names.size();
    for (uint32_t reason = 0; reason < reason_names.size(); ++reason)
      entry.stallReason[reason] = {reason, samples_by_reason.at(reason)};
  }
  data.nonUsrKernelsTotalSamples = std::exchange(sampling.unattributed, 0);
  data.remainingNumPcs = sampling.unread.size();
  return CUPTI_SUCCESS;
}
