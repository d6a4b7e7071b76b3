// Learns what CUPTI's records leave out, from its resource callbacks and from a few driver calls.
#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <map>

#include "base/mutex.h"
#include "cupti/tracer.h"
#include "cupti/tracing_api.h"

namespace gpuprofile::cupti {

/// Runs on the program's threads, and tells the listener each Fact that it finds.
class Observer {
 public:
  static constexpr std::array resource_callbacks{
      CUPTI_CBID_RESOURCE_CONTEXT_CREATED,  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
      CUPTI_CBID_RESOURCE_MODULE_LOADED,    CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
      CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING};

  Observer(const TracingApi& api, Listener& listener);

  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data, bool in_own_call);
  void context_created(Context context);
  /// For calls that have an Effect.
  static void enter(const Call& call);
  void leave(const Call& call);

  OptionalInt device_of(Context context) const;

 private:
  struct DriverApi {
    void* handle;
    GPUPROFILE_ENTRY_POINTS(cuGraphExecGetFlags, cuGreenCtxGetDevResource,
                            cuDeviceGetGraphMemAttribute, cuThreadExchangeStreamCaptureMode);
  };

  void module_loaded(const CUpti_ModuleResourceData& module, bool in_own_call);
  void node_event(CUpti_CallbackId id, const CUpti_GraphData& nodes);
  void instantiated(const Call& call);
  void updated(const Call& call);
  void green_context_created(const Call& call);
  void measure_graph_memory(const Call& call, OptionalInt device);

  /// 0 before CUPTI 12.3.
  uint32_t number_of(CUgraphExec graph) const;
  uint64_t number_of(CUgraphNode node) const;

  const TracingApi& api_;
  Listener& listener_;
  const DriverApi driver_;
  std::atomic<bool> has_conditions_ = false;
  std::atomic<bool> has_memory_nodes_ = false;
  Mutex mutex_;
  /// By device: the size that the listener was last given.
  std::map<int64_t, int64_t> graph_memory_bytes_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::cupti
