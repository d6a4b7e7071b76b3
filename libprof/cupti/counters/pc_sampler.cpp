#include "cupti/counters/pc_sampler.h"

#include <cupti_pcsampling.h>

#include <array>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "cupti/counters/kernel_tracing.h"
#include "cupti/counters/messages.h"

namespace gpuprofile::cupti {
namespace {

struct PcSamplingApi {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuptiPCSamplingEnable, cuptiPCSamplingDisable,
                          cuptiPCSamplingGetNumStallReasons, cuptiPCSamplingGetStallReasons,
                          cuptiPCSamplingSetConfigurationAttribute, cuptiPCSamplingStart,
                          cuptiPCSamplingStop, cuptiPCSamplingGetData, cuptiGetCubinCrc);
};

#define GPUPROFILE_PC_PARAMS(Type, ...) \
  Type { .size = Type##Size, __VA_ARGS__ }

void check_sampling(Status status) {
  if (status.code == CUPTI_ERROR_NOT_SUPPORTED)
    throw Failure(messages::source_unsupported({status.text()}));
  check(status);
}

/// Takes 80 ms, during which it reserves the counters. Where CUPTI does not take the question at
/// all, the sampler is left to say why.
void require_free_counters(const TargetApi& api, Context context) {
  auto ask = GPUPROFILE_PARAMS_UP_TO(CUpti_Profiler_GetCounterAvailability_Params,
                                     pCounterAvailabilityImage, .ctx = context);
  if (!api.cuptiProfilerGetCounterAvailability(&ask).ok()) return;
  std::vector<uint8_t> image(ask.counterAvailabilityImageSize);
  ask.pCounterAvailabilityImage = image.data();
  check_sampling(api.cuptiProfilerGetCounterAvailability(&ask));
}

/// Room for what CUPTI says about a number of instructions.
class PcBuffer {
 public:
  explicit PcBuffer(size_t reasons) : counts_(instructions * reasons), entries_(instructions) {
    for (size_t i = 0; i < instructions; ++i)
      entries_[i] = {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &counts_[i * reasons]};
    data = {.size = sizeof data, .collectNumPcs = instructions, .pPcData = entries_.data()};
  }
  PcBuffer(const PcBuffer&) = delete;
  PcBuffer& operator=(const PcBuffer&) = delete;

  CUpti_PCSamplingData data{};

 private:
  static constexpr size_t instructions = 2048;

  std::vector<CUpti_PCSamplingStallReason> counts_;
  std::vector<CUpti_PCSamplingPCData> entries_;
};

}  // namespace

std::optional<uint64_t> checksum_of(const Library& library, std::string_view cubin) {
  auto params = GPUPROFILE_PC_PARAMS(CUpti_GetCubinCrcParams, .cubinSize = cubin.size(),
                                     .cubin = cubin.data());
  if (!PcSamplingApi{library.handle}.cuptiGetCubinCrc(&params).ok()) return std::nullopt;
  return uint64_t{params.cubinCrc};
}

struct PcSampler::State {
  State(const Library& library, Context sampled)
      : api{library.handle}, context(sampled), tracing(library, sampled, /*serial_instead=*/true) {
    auto enable = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingEnableParams, .ctx = context);
    check_sampling(api.cuptiPCSamplingEnable(&enable));
  }
  ~State() {
    auto disable = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingDisableParams, .ctx = context);
    api.cuptiPCSamplingDisable(&disable);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  /// Each reason is listed a second time, for the samples in which no warp issued.
  size_t list_reasons() {
    constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
    size_t count = 0;
    auto number = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingGetNumStallReasonsParams, .ctx = context,
                                       .numStallReasons = &count);
    check_sampling(api.cuptiPCSamplingGetNumStallReasons(&number));
    if (count == 0) throw Failure(messages::source_unsupported({"CUPTI lists no stall reasons"}));
    std::vector<uint32_t> indices(count);
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> names(count);
    std::vector<char*> places;
    places.reserve(count);
    for (auto& name : names) places.push_back(name.data());
    auto list = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingGetStallReasonsParams, .ctx = context,
                                     .numStallReasons = count, .stallReasonIndex = indices.data(),
                                     .stallReasons = places.data());
    check_sampling(api.cuptiPCSamplingGetStallReasons(&list));
    for (size_t i = 0; i < count; ++i) {
      const std::string_view name = places[i];
      if (name.starts_with(prefix) && !name.ends_with("_not_issued"))
        reasons[indices[i]] = name.substr(prefix.size());
    }
    return count;
  }

  void configure(int64_t period_cycles) {
    // CUPTI's own 512 MiB take a third of a second longer to set up.
    constexpr size_t hardware_buffer_bytes = 32U << 20U;
    const size_t all_reasons = list_reasons();
    kept.emplace(all_reasons);
    taken.emplace(all_reasons);
    std::vector<uint32_t> wanted;
    wanted.reserve(reasons.size());
    for (const auto& [index, name] : reasons) wanted.push_back(index);
    const auto exponent =
        static_cast<uint32_t>(std::countr_zero(static_cast<uint64_t>(period_cycles)));
    auto attributes = std::to_array<CUpti_PCSamplingConfigurationInfo>({
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
         {},
         {.samplingPeriodData = {exponent}}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
         {},
         {.stallReasonData = {wanted.size(), wanted.data()}}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE,
         {},
         {.hardwareBufferSizeData = {hardware_buffer_bytes}}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL,
         {},
         {.enableStartStopControlData = {1}}},
        {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
         {},
         {.samplingDataBufferData = {&kept->data}}},
    });
    auto params = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingConfigurationInfoParams, .ctx = context,
                                       .numAttributes = attributes.size(),
                                       .pPCSamplingConfigurationInfo = attributes.data());
    check_sampling(api.cuptiPCSamplingSetConfigurationAttribute(&params));
  }

  /// CUPTI gives the same name's address again and again, so it must not be freed.
  void add_samples(const CUpti_PCSamplingPCData& instruction, std::vector<PcSample>& samples) {
    if (instruction.functionName == nullptr) return;
    const std::string& function = *functions.emplace(instruction.functionName).first;
    for (size_t i = 0; i < instruction.stallReasonCount; ++i) {
      const auto [index, count] = instruction.stallReason[i];
      if (const auto reason = reasons.find(index); reason != reasons.end() && count > 0)
        samples.push_back(
            {instruction.cubinCrc, function, reason->second, instruction.pcOffset, count});
    }
  }

  PcSamplingApi api;
  Context context;
  KernelTracing tracing;
  std::map<uint32_t, std::string> reasons;
  std::set<std::string> functions;
  /// CUPTI fills the first by itself, and moves that to the second when it is asked.
  std::optional<PcBuffer> kept;
  std::optional<PcBuffer> taken;
};

PcSampler::PcSampler(const Library& library, Context context, int device, int64_t period_cycles)
    : claim_(claim_counters(device)) {
  open_counter_libraries(library);
  auto initialize = GPUPROFILE_PARAMS(CUpti_Profiler_Initialize_Params);
  TargetApi{library.handle}.cuptiProfilerInitialize(&initialize);
  state_ = std::make_unique<State>(library, context);
  state_->configure(period_cycles);
  check(state_->tracing.suspend());
}

PcSampler::~PcSampler() = default;

void PcSampler::start() {
  // The first start reserves the counters, until sampling is disabled.
  if (!std::exchange(has_started_, true))
    require_free_counters({state_->api.handle}, state_->context);
  auto start = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingStartParams, .ctx = state_->context);
  const Status status = state_->api.cuptiPCSamplingStart(&start);
  if (status.code == CUPTI_ERROR_HARDWARE_BUSY) throw Failure(messages::cupti_gave_up());
  check_sampling(status);
}

std::optional<PcSamplesTaken> PcSampler::stop() {
  auto stop = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingStopParams, .ctx = state_->context);
  const Status stopped = state_->api.cuptiPCSamplingStop(&stop);
  if (stopped.code == CUPTI_ERROR_OUT_OF_MEMORY) return std::nullopt;
  check_sampling(stopped);

  PcSamplesTaken result;
  CUpti_PCSamplingData& data = state_->taken->data;
  for (bool has_more = true; has_more;) {
    auto get = GPUPROFILE_PC_PARAMS(CUpti_PCSamplingGetDataParams, .ctx = state_->context,
                                    .pcSamplingData = &data);
    const Status status = state_->api.cuptiPCSamplingGetData(&get);
    if (status.code == CUPTI_ERROR_OUT_OF_MEMORY) return std::nullopt;
    check_sampling(status);
    // Samples are dropped where the kernel is busiest, so the rest would mislead.
    if (data.hardwareBufferFull != 0 || 20 * data.droppedSamples > data.totalSamples)
      return std::nullopt;
    for (size_t i = 0; i < data.totalNumPcs; ++i)
      state_->add_samples(data.pPcData[i], result.samples);
    result.unattributed += data.nonUsrKernelsTotalSamples;
    has_more =
        data.totalNumPcs > 0 && (data.remainingNumPcs > 0 || state_->kept->data.totalNumPcs > 0);
  }
  return result;
}

}  // namespace gpuprofile::cupti
