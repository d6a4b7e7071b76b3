#include "cupti/counters/schedule.h"

#include <array>

#include "cupti/counters/api.h"

namespace gpuprofile::cupti {

Schedule::Schedule(const Library& library, const std::string& chip,
                   std::vector<std::string> metrics, Collection collection,
                   bool (*goes_first)(std::string_view metric))
    : host_(std::make_unique<HostObject>(library, chip, collection)), metrics_(std::move(metrics)) {
  const HostApi& api = host_->api();
  // CUPTI orders the passes by the calls that add their metrics, but not within one call.
  std::array<std::vector<std::string>, 2> calls;
  for (const std::string& metric : metrics_)
    calls.at(goes_first == nullptr || goes_first(metric) ? 0 : 1).push_back(metric);
  for (const std::vector<std::string>& call : calls) {
    if (!call.empty()) check(host_->add(call));
  }

  auto size =
      GPUPROFILE_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_->get());
  check(api.cuptiProfilerHostGetConfigImageSize(&size));
  image_.resize(size.configImageSize);
  auto fill =
      GPUPROFILE_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host_->get(),
                        .configImageSize = image_.size(), .pConfigImage = image_.data());
  check(api.cuptiProfilerHostGetConfigImage(&fill));

  auto passes = GPUPROFILE_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params,
                                  .configImageSize = image_.size(), .pConfigImage = image_.data());
  check(api.cuptiProfilerHostGetNumOfPasses(&passes));
  passes_ = passes.numOfPasses;
}

Schedule::~Schedule() = default;

std::vector<double> Schedule::evaluate(std::span<const uint8_t> data, size_t range) const {
  std::vector names = c_strings(metrics_);
  std::vector<double> values(names.size());
  const Lock lock(host_mutex_);
  auto params = GPUPROFILE_PARAMS(
      CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host_->get(),
      .pCounterDataImage = data.data(), .counterDataImageSize = data.size(), .rangeIndex = range,
      .ppMetricNames = names.data(), .numMetrics = names.size(), .pMetricValues = values.data());
  check(host_->api().cuptiProfilerHostEvaluateToGpuValues(&params));
  return values;
}

}  // namespace gpuprofile::cupti
