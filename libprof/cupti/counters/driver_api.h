// The driver's functions that counting needs. Only this folder's .cpp files include this.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "cupti/counters/messages.h"
#include "cupti/entry_point.h"

namespace gpuprofile::cupti {

struct CountingDriverApi {
  void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  GPUPROFILE_ENTRY_POINTS(cuCtxPushCurrent_v2, cuCtxPopCurrent_v2, cuCtxGetDevice, cuCtxRecordEvent,
                          cuEventCreate, cuEventQuery, cuEventDestroy_v2, cuFuncGetAttribute,
                          cuFuncGetName, cuFuncGetParamInfo, cuKernelGetAttribute, cuKernelGetName,
                          cuKernelGetParamInfo, cuPointerGetAttributes, cuLaunchKernelEx,
                          cuMemsetD8Async, cuMemsetD16Async, cuMemsetD32Async, cuStreamSynchronize,
                          cuThreadExchangeStreamCaptureMode, cuDeviceGetUuid_v2);

  GPUPROFILE_ENTRY_POINTS(cuGraphCreate, cuGraphClone, cuGraphDestroy, cuGraphGetNodes,
                          cuGraphGetEdges_v2, cuGraphNodeGetType, cuGraphKernelNodeGetParams_v2,
                          cuGraphKernelNodeGetAttribute, cuGraphMemcpyNodeGetParams,
                          cuGraphMemsetNodeGetParams, cuGraphAddMemcpyNode,
                          cuGraphInstantiateWithFlags, cuGraphExecGetFlags, cuGraphExecDestroy,
                          cuGraphLaunch);
};

inline const CountingDriverApi& counting_driver() {
  static const CountingDriverApi api;
  return api;
}

/// The driver's codes overlap CUPTI's, so `check` would give them the wrong messages.
inline void check_driver(Status status) {
  if (status.code == Status::missing) throw Failure(messages::counters_too_old({status.text()}));
  if (!status.ok()) throw Failure(messages::counters_failed({status.text()}));
}

}  // namespace gpuprofile::cupti
