#include "cupti/observer.h"

#include <cupti.h>

#include <cstring>
#include <memory>
#include <unordered_map>
#include <utility>

#include "cupti/own_calls.h"

namespace gpuprofile::cupti {
namespace {

/// Each node that still exists, with the number that it was made under.
using Clones = std::unordered_map<CUgraphNode, uint64_t>;

/// What the resource callbacks have said during this thread's current call.
struct CallSoFar {
  bool made_node = false;
  uint32_t context = 0;
  /// Owned. Null unless the call instantiates a graph.
  Clones* clones = nullptr;
};
constinit thread_local CallSoFar so_far;

template <class Parameters>
const Parameters& parameters_of(const Call& call) {
  return *static_cast<const Parameters*>(call.parameters);
}

}  // namespace

Observer::Observer(const TracingApi& api, Listener& listener)
    : api_(api), listener_(listener), driver_{dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)} {}

void Observer::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data, bool in_own_call) {
  if (in_own_call && id != CUPTI_CBID_RESOURCE_MODULE_LOADED) return;
  switch (id) {
    case CUPTI_CBID_RESOURCE_CONTEXT_CREATED:
      return context_created(data.context);
    case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      return listener_.context_ending(data.context);
    case CUPTI_CBID_RESOURCE_MODULE_LOADED:
      return module_loaded(*static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor),
                           in_own_call);
    default:
      return node_event(id, *static_cast<const CUpti_GraphData*>(data.resourceDescriptor));
  }
}

void Observer::context_created(Context context) {
  std::optional<gpuprofile::Context> line;
  if (listener_.expect(api_.cuptiGetContextId(context, &so_far.context), "contexts are not listed"))
    line = {so_far.context, device_of(context)};
  listener_.context_created(context, line);
}

void Observer::module_loaded(const CUpti_ModuleResourceData& module, bool in_own_call) {
  if (module.pCubin == nullptr) return;
  listener_.code_loaded({module.pCubin, module.cubinSize});
  // Code that launches kernels from the GPU refers to this function of the driver's.
  constexpr std::string_view launcher = "__cuda_syscall_cnpv2LaunchDevice";
  if (!in_own_call &&
      memmem(module.pCubin, module.cubinSize, launcher.data(), launcher.size()) != nullptr)
    listener_.observed(LaunchesFromDevice{});
}

void Observer::node_event(CUpti_CallbackId id, const CUpti_GraphData& nodes) {
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) {
    if (so_far.clones != nullptr) so_far.clones->erase(nodes.node);
    return;
  }
  so_far.made_node = true;
  const uint64_t node = number_of(nodes.node);
  const bool cloned = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  if (cloned && so_far.clones != nullptr) (*so_far.clones)[nodes.node] = node;
  const DriverFunction* call = OwnCalls::program_call();
  listener_.observed(NodeCreated{node, cloned ? number_of(nodes.originalNode) : 0,
                                 call != nullptr && call->kind == CallKind::kernel_launch});
}

void Observer::enter(const Call& call) {
  delete std::exchange(so_far, {}).clones;
  if (call.function->instantiates()) so_far.clones = new Clones;
}

void Observer::leave(const Call& call) {
  if (call.function->instantiates()) return instantiated(call);
  if (call.result != 0) return;
  switch (call.function->effect) {
    case Effect::updates_graph:
      return updated(call);
    case Effect::makes_green_context:
      return green_context_created(call);
    case Effect::makes_condition:
      has_conditions_ = true;
      return;
    case Effect::allocates_in_stream:
    case Effect::may_add_memory_node:
      if (so_far.made_node) has_memory_nodes_ = true;
      return;
    case Effect::readies_graph:
      if (has_memory_nodes_) measure_graph_memory(call, device_of(call.context));
      return;
    case Effect::trims_graph_memory:
      return measure_graph_memory(call, parameters_of<cuDeviceGraphMemTrim_params>(call).device);
    default:
      return;
  }
}

void Observer::instantiated(const Call& call) {
  const std::unique_ptr<Clones> clones(std::exchange(so_far.clones, nullptr));
  if (call.result != 0) return;
  // The nodes of child graphs and of conditional nodes' bodies have moved into the executable
  // graph, under new numbers that no callback announces.
  for (const auto& [node, before] : clones ? *clones : Clones()) {
    if (const uint64_t now = number_of(node); now != before)
      listener_.observed(NodeCreated{now, before});
  }
  // Every function that instantiates begins with these parameters.
  CUgraphExec handle = *parameters_of<cuGraphInstantiateWithFlags_params>(call).phGraphExec;
  GraphInstantiated graph{.handle = handle, .may_have_conditions = has_conditions_};
  graph.graph = number_of(handle);
  listener_.observed(graph);

  cuuint64_t flags = 0;
  driver_.cuGraphExecGetFlags(handle, &flags);
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
    listener_.observed(LaunchesFromDevice{});
}

void Observer::updated(const Call& call) {
  const auto& p = parameters_of<cuGraphExecUpdate_v2_params>(call);
  GraphUpdated update{.graph = number_of(p.hGraphExec)};
  if (update.graph != 0 &&
      listener_.expect(api_.cuptiGetGraphId(p.hGraph, &update.source),
                       "an updated graph keeps the ranges of its first capture"))
    listener_.observed(update);
}

void Observer::green_context_created(const Call& call) {
  // With room for a later driver's longer struct.
  std::array<CUdevResource, 4> resource{};
  CUgreenCtx green = *parameters_of<cuGreenCtxCreate_params>(call).phCtx;
  if (listener_.expect(
          driver_.cuGreenCtxGetDevResource(green, resource.data(), CU_DEV_RESOURCE_TYPE_SM),
          "a green context's kernels are taken to have the whole GPU"))
    listener_.observed(GreenContextCreated{so_far.context, resource.front().sm.smCount});
}

/// Allocations inside graphs share one pool, which the driver fills when a graph is launched.
void Observer::measure_graph_memory(const Call& call, OptionalInt device) {
  if (!device) return;
  // So that asking cannot invalidate another thread's capture.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  if (!driver_.cuThreadExchangeStreamCaptureMode(&mode).ok()) return;
  int64_t bytes = 0;
  const Status status = driver_.cuDeviceGetGraphMemAttribute(
      static_cast<CUdevice>(*device), CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT, &bytes);
  driver_.cuThreadExchangeStreamCaptureMode(&mode);
  if (!listener_.expect(status, "the memory that graphs allocate is not logged")) return;

  Lock lock(mutex_);
  const int64_t change = bytes - std::exchange(graph_memory_bytes_[*device], bytes);
  lock.unlock();
  if (change != 0) listener_.observed(GraphMemoryChanged{call.function, *device, change});
}

OptionalInt Observer::device_of(Context context) const {
  uint32_t device = 0;
  if (context == nullptr ||
      !listener_.expect(api_.cuptiGetDeviceId(context, &device), "some lines lack their device"))
    return {};
  return device;
}

uint32_t Observer::number_of(CUgraphExec graph) const {
  uint32_t number = 0;
  const Status status = api_.cuptiGetGraphExecId(graph, &number);
  if (status.code != Status::missing)
    listener_.expect(status,
                     "the kernels of conditional nodes and updated graphs lack their ranges");
  return number;
}

uint64_t Observer::number_of(CUgraphNode node) const {
  uint64_t number = 0;
  listener_.expect(api_.cuptiGetGraphNodeId(node, &number),
                   "graph nodes lack the ranges of their capture");
  return number;
}

}  // namespace gpuprofile::cupti
