// CUPTI's counter functions. Only this folder's .cpp files include this.
#pragma once

#include <cupti_activity.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <span>
#include <string>
#include <vector>

#include "cupti/counters/schedule.h"
#include "cupti/entry_point.h"
#include "cupti/library.h"

/// The parameter block of a CUPTI function, with its size and the fields that follow.
#define GPUPROFILE_PARAMS(Type, ...) \
  Type { .structSize = Type##_STRUCT_SIZE, __VA_ARGS__ }

/// For a block that has grown since 12.6, where `last_field` ended it. A CUPTI accepts the sizes of
/// earlier releases and refuses those of later ones, whose headers we may be built with.
#define GPUPROFILE_PARAMS_UP_TO(Type, last_field, ...) \
  Type { .structSize = CUPTI_PROFILER_STRUCT_SIZE(Type, last_field), __VA_ARGS__ }

namespace gpuprofile::cupti {

/// These need no GPU or driver.
struct HostApi {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuptiProfilerHostInitialize, cuptiProfilerHostDeinitialize,
                          cuptiProfilerHostGetSupportedChips, cuptiProfilerHostGetBaseMetrics,
                          cuptiProfilerHostGetSubMetrics, cuptiProfilerHostGetMetricProperties,
                          cuptiProfilerHostConfigAddMetrics, cuptiProfilerHostGetConfigImageSize,
                          cuptiProfilerHostGetConfigImage, cuptiProfilerHostGetNumOfPasses,
                          cuptiProfilerHostEvaluateToGpuValues);
};

struct TargetApi {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuptiProfilerInitialize, cuptiDeviceGetChipName,
                          cuptiProfilerGetCounterAvailability, cuptiRangeProfilerEnable,
                          cuptiRangeProfilerDisable, cuptiRangeProfilerGetCounterDataSize,
                          cuptiRangeProfilerCounterDataImageInitialize, cuptiRangeProfilerSetConfig,
                          cuptiRangeProfilerStart, cuptiRangeProfilerStop,
                          cuptiRangeProfilerPushRange, cuptiRangeProfilerPopRange,
                          cuptiRangeProfilerDecodeData, cuptiRangeProfilerGetCounterDataInfo,
                          cuptiActivityEnableContext, cuptiActivityDisableContext,
                          cuptiGetContextId, cuptiGetStreamIdEx, cuptiGetGraphExecId);
};

/// Throws a Failure that gives the cause in words, and its remedy.
void check(Status status);

/// Must come before the first use of either table.
void open_counter_libraries(const Library& library);

std::vector<const char*> c_strings(std::span<const std::string> texts);

/// One chip's metrics, and those of them that were added to a configuration.
class HostObject {
 public:
  HostObject(const Library& library, const std::string& chip,
             Collection collection = Collection::by_launch);
  ~HostObject();
  HostObject(const HostObject&) = delete;
  HostObject& operator=(const HostObject&) = delete;

  Status add(std::span<const std::string> metrics) const;

  const HostApi& api() const { return api_; }
  CUpti_Profiler_Host_Object* get() const { return object_; }

 private:
  HostApi api_;
  CUpti_Profiler_Host_Object* object_ = nullptr;
};

}  // namespace gpuprofile::cupti
