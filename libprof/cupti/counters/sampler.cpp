#include "cupti/counters/sampler.h"

#include <cupti_pmsampling.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "cupti/counters/api.h"

namespace gpuprofile::cupti {
namespace {

constexpr size_t hardware_buffer_bytes = 32U << 20U;

struct PmSamplingApi {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuptiPmSamplingEnable, cuptiPmSamplingDisable, cuptiPmSamplingSetConfig,
                          cuptiPmSamplingStart, cuptiPmSamplingStop, cuptiPmSamplingDecodeData,
                          cuptiPmSamplingGetCounterDataSize, cuptiPmSamplingGetCounterDataInfo,
                          cuptiPmSamplingCounterDataImageInitialize,
                          cuptiPmSamplingCounterDataGetSampleInfo);
};

/// The oldest chips can trigger a sample only by cycles. Their cycles last a little under a
/// nanosecond.
CUpti_PmSampling_TriggerMode trigger_of(const std::string& chip) {
  return chip == "GA100" || chip.starts_with("TU")
             ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
             : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
}

// A host object that has refused one metric refuses all later ones, so each question gets its own.
bool fit_one_pass(const Library& library, const std::string& chip,
                  std::vector<std::string> metrics) {
  return HostObject(library, chip, Collection::by_time).add(metrics).ok() &&
         Schedule(library, chip, std::move(metrics), Collection::by_time).passes() == 1;
}

}  // namespace

std::vector<std::string> choose_sampled(const Library& library, const std::string& chip,
                                        std::span<const std::vector<std::string>> choices) {
  std::vector<std::string> taken;
  std::vector<std::string> chosen;
  for (const std::vector<std::string>& names : choices) {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) {
      std::vector metrics = taken;
      metrics.push_back(name);
      return fit_one_pass(library, chip, std::move(metrics));
    });
    chosen.push_back(found == names.end() ? "" : *found);
    if (found != names.end()) taken.push_back(*found);
  }
  return chosen;
}

Sampler::Sampler(const Library& library, int device, const std::string& chip,
                 const Schedule& schedule, Duration interval)
    : claim_(claim_counters(device)), library_(library.handle), schedule_(schedule) {
  auto enable =
      GPUPROFILE_PARAMS(CUpti_PmSampling_Enable_Params, .deviceIndex = static_cast<size_t>(device));
  check(PmSamplingApi{library_}.cuptiPmSamplingEnable(&enable));
  object_ = enable.pPmSamplingObject;
  try {
    start(chip, interval);
  } catch (...) {
    disable();
    throw;
  }
}

Sampler::~Sampler() { disable(); }

void Sampler::start(const std::string& chip, Duration interval) {
  const PmSamplingApi api{library_};
  auto config = GPUPROFILE_PARAMS_UP_TO(
      CUpti_PmSampling_SetConfig_Params, triggerMode, .pPmSamplingObject = object_,
      .configSize = schedule_.image().size(), .pConfig = schedule_.image().data(),
      .hardwareBufferSize = hardware_buffer_bytes,
      .samplingInterval = static_cast<uint64_t>(interval.count()), .triggerMode = trigger_of(chip));
  check(api.cuptiPmSamplingSetConfig(&config));
  std::vector names = c_strings(schedule_.metrics());
  auto size = GPUPROFILE_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params,
                                .pPmSamplingObject = object_, .pMetricNames = names.data(),
                                .numMetrics = names.size(), .maxSamples = capacity);
  check(api.cuptiPmSamplingGetCounterDataSize(&size));
  data_.resize(size.counterDataSize);
  auto go = GPUPROFILE_PARAMS(CUpti_PmSampling_Start_Params, .pPmSamplingObject = object_);
  check(api.cuptiPmSamplingStart(&go));
  // The first sample is of no use, so no work may fall into it.
  std::this_thread::sleep_for(3 * interval);
}

std::vector<Sampler::Reading> Sampler::read() {
  const PmSamplingApi api{library_};
  auto clear = GPUPROFILE_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params,
                                 .pPmSamplingObject = object_, .counterDataSize = data_.size(),
                                 .pCounterData = data_.data());
  check(api.cuptiPmSamplingCounterDataImageInitialize(&clear));
  auto decode =
      GPUPROFILE_PARAMS(CUpti_PmSampling_DecodeData_Params, .pPmSamplingObject = object_,
                        .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size());
  // An overflow shows as a gap between samples.
  if (const Status status = api.cuptiPmSamplingDecodeData(&decode); decode.overflow == 0) {
    check(status);
  }
  auto info =
      GPUPROFILE_PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params,
                        .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size());
  check(api.cuptiPmSamplingGetCounterDataInfo(&info));

  std::vector<Reading> readings;
  for (size_t index = 0; index < info.numCompletedSamples; ++index) {
    // The first sample begins before PM sampling did, so its values mean nothing.
    if (std::exchange(at_first_sample_, false)) continue;
    auto times = GPUPROFILE_PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo_Params,
                                   .pPmSamplingObject = object_, .pCounterDataImage = data_.data(),
                                   .counterDataImageSize = data_.size(), .sampleIndex = index);
    check(api.cuptiPmSamplingCounterDataGetSampleInfo(&times));
    readings.push_back({static_cast<int64_t>(times.startTimestamp),
                        static_cast<int64_t>(times.endTimestamp),
                        schedule_.evaluate(data_, index)});
  }
  return readings;
}

void Sampler::stop() {
  auto stop = GPUPROFILE_PARAMS(CUpti_PmSampling_Stop_Params, .pPmSamplingObject = object_);
  check(PmSamplingApi{library_}.cuptiPmSamplingStop(&stop));
}

void Sampler::disable() {
  auto off = GPUPROFILE_PARAMS(CUpti_PmSampling_Disable_Params, .pPmSamplingObject = object_);
  PmSamplingApi{library_}.cuptiPmSamplingDisable(&off);
}

}  // namespace gpuprofile::cupti
