// The CUPTI functions that tracing uses.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>

#include "cupti/entry_point.h"

namespace gpuprofile::cupti {

struct TracingApi {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuptiSubscribe, cuptiUnsubscribe, cuptiEnableCallback,
                          cuptiGetCallbackName, cuptiActivitySetAttribute,
                          cuptiActivityRegisterTimestampCallback, cuptiActivityRegisterCallbacks,
                          cuptiActivityEnable, cuptiActivityDisable, cuptiActivityFlushAll,
                          cuptiActivityGetNextRecord, cuptiActivityGetNumDroppedRecords,
                          cuptiActivityConfigureUnifiedMemoryCounter, cuptiGetContextId,
                          cuptiGetDeviceId, cuptiGetGraphNodeId, cuptiGetGraphId,
                          cuptiGetGraphExecId);
};

}  // namespace gpuprofile::cupti
