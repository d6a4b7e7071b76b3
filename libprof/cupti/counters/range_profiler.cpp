#include "cupti/counters/range_profiler.h"

#include "cupti/counters/api.h"
#include "cupti/counters/kernel_tracing.h"

namespace gpuprofile::cupti {

std::string chip_name(const Library& library, int device) {
  open_counter_libraries(library);
  const TargetApi api{library.handle};
  auto start = GPUPROFILE_PARAMS(CUpti_Profiler_Initialize_Params);
  check(api.cuptiProfilerInitialize(&start));
  auto chip = GPUPROFILE_PARAMS(CUpti_Device_GetChipName_Params,
                                .deviceIndex = static_cast<size_t>(device));
  check(api.cuptiDeviceGetChipName(&chip));
  return chip.pChipName;
}

bool is_profilers_kernel(std::string_view name) { return name == "WaitNs"; }

bool counting_excludes_tracing(const Library& library) { return library.release >= Release{13020}; }

bool counts_copies(const Library& library, bool replay) {
  return replay || library.release < Release{12080};
}

RangeProfiler::RangeProfiler(const Library& library, Context context, int device,
                             const Schedule& schedule, const Options& options)
    : claim_(share_counters(device)),
      library_(library.handle),
      schedule_(schedule),
      replay_(options.replay),
      needs_outer_range_(library.release.major_part() < 13) {
  // A replayed kernel must not be traced at all. Its ordinary record never finishes, and holds back
  // all later ones. Its serial record points to freed memory, and crashes CUPTI's own thread.
  if (!counting_excludes_tracing(library))
    tracing_ = std::make_unique<KernelTracing>(library, context, /*serial_instead=*/!replay_);
  auto enable = GPUPROFILE_PARAMS(CUpti_RangeProfiler_Enable_Params, .ctx = context);
  check(TargetApi{library_}.cuptiRangeProfilerEnable(&enable));
  object_ = enable.pRangeProfilerObject;
  try {
    configure(options.max_ranges);
  } catch (...) {
    disable();
    throw;
  }
}

RangeProfiler::~RangeProfiler() { disable(); }

void RangeProfiler::start() {
  const TargetApi api{library_};
  if (tracing_) check(tracing_->suspend());
  auto start = GPUPROFILE_PARAMS(CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = object_);
  check(api.cuptiRangeProfilerStart(&start));
  if (!needs_outer_range_) return;
  auto push = GPUPROFILE_PARAMS(CUpti_RangeProfiler_PushRange_Params,
                                .pRangeProfilerObject = object_, .pRangeName = "gpuprofile");
  check(api.cuptiRangeProfilerPushRange(&push));
}

void RangeProfiler::stop() {
  const TargetApi api{library_};
  if (needs_outer_range_) {
    auto pop =
        GPUPROFILE_PARAMS(CUpti_RangeProfiler_PopRange_Params, .pRangeProfilerObject = object_);
    check(api.cuptiRangeProfilerPopRange(&pop));
  }
  auto stop = GPUPROFILE_PARAMS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = object_);
  check(api.cuptiRangeProfilerStop(&stop));
  if (tracing_) check(tracing_->resume());
  auto decode =
      GPUPROFILE_PARAMS(CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = object_);
  check(api.cuptiRangeProfilerDecodeData(&decode));
}

std::vector<std::vector<double>> RangeProfiler::take() {
  auto info =
      GPUPROFILE_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params,
                        .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size());
  check(TargetApi{library_}.cuptiRangeProfilerGetCounterDataInfo(&info));

  std::vector<std::vector<double>> ranges(info.numTotalRanges);
  for (size_t range = 0; range < ranges.size(); ++range) {
    ranges[range] = schedule_.evaluate(data_, range);
  }
  clear_data();
  return ranges;
}

void RangeProfiler::configure(size_t max_ranges) {
  const TargetApi api{library_};
  std::vector names = c_strings(schedule_.metrics());
  auto size = GPUPROFILE_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params,
                                .pRangeProfilerObject = object_, .pMetricNames = names.data(),
                                .numMetrics = names.size(), .maxNumOfRanges = max_ranges,
                                .maxNumRangeTreeNodes = static_cast<uint32_t>(max_ranges));
  check(api.cuptiRangeProfilerGetCounterDataSize(&size));
  data_.resize(size.counterDataSize);
  clear_data();

  // A range that we pushed ourselves would include the gap before the kernel, and ruin every rate.
  auto config = GPUPROFILE_PARAMS(
      CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = object_,
      .configSize = schedule_.image().size(), .pConfig = schedule_.image().data(),
      .counterDataImageSize = data_.size(), .pCounterDataImage = data_.data(),
      .range = CUPTI_AutoRange, .replayMode = replay_ ? CUPTI_KernelReplay : CUPTI_UserReplay,
      .maxRangesPerPass = max_ranges, .numNestingLevels = 1, .minNestingLevel = 1,
      .targetNestingLevel = 1);
  check(api.cuptiRangeProfilerSetConfig(&config));
}

void RangeProfiler::clear_data() {
  auto clear = GPUPROFILE_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                                 .pRangeProfilerObject = object_, .counterDataSize = data_.size(),
                                 .pCounterData = data_.data());
  check(TargetApi{library_}.cuptiRangeProfilerCounterDataImageInitialize(&clear));
}

void RangeProfiler::disable() {
  auto off = GPUPROFILE_PARAMS(CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = object_);
  TargetApi{library_}.cuptiRangeProfilerDisable(&off);
}

}  // namespace gpuprofile::cupti
