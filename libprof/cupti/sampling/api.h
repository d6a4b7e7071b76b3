// The driver's functions that launch sampling needs. Only this folder's .cpp files include this.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "cupti/entry_point.h"
#include "cupti/events.h"

namespace gpuprofile::cupti {

/// Under the names that every driver from CUDA 12.3 on has, which some headers hide behind macros.
struct SamplingApi {
  void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  GPUPROFILE_ENTRY_POINTS(cuCtxFromGreenCtx, cuCtxPushCurrent_v2, cuCtxPopCurrent_v2,
                          cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRelease_v2, cuStreamGetId,
                          cuCtxGetCurrent, cuCtxGetDevice, cuDeviceGetAttribute,
                          cuKernelGetFunction, cuCtxGetId, cuDevicePrimaryCtxGetState,
                          cuEventCreate, cuEventDestroy_v2, cuEventQuery, cuEventRecord,
                          cuFuncGetAttribute, cuFuncGetName, cuKernelGetAttribute, cuKernelGetName,
                          cuMemHostGetDevicePointer_v2, cuMemHostRegister_v2,
                          cuPointerGetAttributes, cuStreamIsCapturing, cuStreamWaitEvent,
                          cuStreamWaitValue32_v2, cuThreadExchangeStreamCaptureMode);
  EntryPoint<CUresult(CUstream, CUcontext*)> cuStreamGetCtx_v1{handle, "cuStreamGetCtx"};
  EntryPoint<CUresult(float*, CUevent, CUevent)> cuEventElapsedTime_v1{handle,
                                                                       "cuEventElapsedTime"};

  GPUPROFILE_ENTRY_POINTS(cuGraphAddDependencies_v2, cuGraphAddEventRecordNode,
                          cuGraphChildGraphNodeGetGraph, cuGraphClone, cuGraphDestroy,
                          cuGraphExecDestroy, cuGraphExecGetFlags, cuGraphGetEdges_v2,
                          cuGraphGetNodes, cuGraphInstantiateWithFlags,
                          cuGraphKernelNodeGetAttribute, cuGraphKernelNodeGetParams_v2,
                          cuGraphMemcpyNodeGetParams, cuGraphMemsetNodeGetParams,
                          cuGraphNodeGetType, cuGraphRemoveDependencies_v2);
};

inline const SamplingApi& sampling_api() {
  static const SamplingApi api;
  return api;
}

/// A call's parameter of that place, where each one before it takes a word.
template <class T>
T parameter(const Call& call, size_t place) {
  T value{};
  const uint64_t* word = static_cast<const uint64_t*>(call.parameters) + place;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T is often a handle.
  std::memcpy(static_cast<void*>(&value), word, sizeof(T));
  return value;
}

inline std::optional<std::vector<CUgraphNode>> nodes_in(CUgraph graph) {
  size_t count = 0;
  if (!sampling_api().cuGraphGetNodes(graph, nullptr, &count).ok()) return {};
  std::vector<CUgraphNode> nodes(count);
  if (count > 0 && !sampling_api().cuGraphGetNodes(graph, nodes.data(), &count).ok()) return {};
  return nodes;
}

/// The time between two timed events that the GPU has reached.
inline OptionalInt elapsed_ns(CUevent from, CUevent to) {
  float ms = 0;
  if (!sampling_api().cuEventElapsedTime_v1(&ms, from, to).ok()) return {};
  return static_cast<int64_t>(static_cast<double>(ms) * 1e6);
}

/// Two events in a row are some time apart, and work between them adds a little more than the time
/// that CUPTI gives it. On an H200, in streams and in graphs, that is 1 us for the shortest kernels
/// and 1.3 us from 2 us on, give or take 0.4 us.
inline constexpr int64_t most_overhead_ns = 1300;
inline int64_t work_ns_in(int64_t added_ns) {
  return added_ns - std::clamp<int64_t>(500 + added_ns / 4, 1000, most_overhead_ns);
}

}  // namespace gpuprofile::cupti
