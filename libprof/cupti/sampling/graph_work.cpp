#include "cupti/sampling/graph_work.h"

#include <algorithm>

#include "cupti/sampling/api.h"

namespace gpuprofile::cupti {
namespace {

NodeWork kernel_work(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v2& p) {
  return {node,
          OperationKind::kernel,
          {.function = p.func != nullptr ? p.func : reinterpret_cast<Function>(p.kern),
           .grid = {p.gridDimX, p.gridDimY, p.gridDimZ},
           .block = {p.blockDimX, p.blockDimY, p.blockDimZ},
           .smem_dynamic = p.sharedMemBytes}};
}

NodeWork copy_work(CUgraphNode node, const CUDA_MEMCPY3D& copy) {
  return {node, OperationKind::copy, {}, transfer_of(copy)};
}

NodeWork memset_work(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const auto bytes = static_cast<int64_t>(fill.width * fill.height * fill.elementSize);
  return {node, OperationKind::memset, {}, {memset_name, bytes}};
}

/// No call would tell us of such an update.
bool is_updated_from_device(CUgraphNode kernel) {
  CUlaunchAttributeValue value{};
  sampling_api().cuGraphKernelNodeGetAttribute(
      kernel, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE, &value);
  return value.deviceUpdatableKernelNode.deviceUpdatable != 0;
}

bool add_graph(CUgraph graph, GraphWork& work);

bool add_node(CUgraphNode node, GraphWork& work) {
  const SamplingApi& api = sampling_api();
  const auto add = [&]<class Parameters>(const auto& get,
                                         NodeWork (*read)(CUgraphNode, const Parameters&)) {
    Parameters parameters{};
    if (!get(node, &parameters).ok()) return false;
    work.nodes.push_back(read(node, parameters));
    return true;
  };
  CUgraphNodeType type{};
  if (!api.cuGraphNodeGetType(node, &type).ok()) return false;
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      work.can_be_timed &= !is_updated_from_device(node);
      return add(api.cuGraphKernelNodeGetParams_v2, kernel_work);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return add(api.cuGraphMemcpyNodeGetParams, copy_work);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return add(api.cuGraphMemsetNodeGetParams, memset_work);
    case CU_GRAPH_NODE_TYPE_EMPTY:
    case CU_GRAPH_NODE_TYPE_HOST:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return true;
    default:
      work.can_be_timed = false;
      CUgraph child = nullptr;
      return type != CU_GRAPH_NODE_TYPE_GRAPH ||
             (api.cuGraphChildGraphNodeGetGraph(node, &child).ok() && add_graph(child, work));
  }
}

bool add_graph(CUgraph graph, GraphWork& work) {
  const std::optional<std::vector<CUgraphNode>> nodes = nodes_in(graph);
  return nodes && std::ranges::all_of(*nodes, [&](auto* node) { return add_node(node, work); });
}

/// The first version of a kernel node's parameters ends before the handle of a CUkernel.
NodeWork kernel_work_set(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1* given) {
  CUDA_KERNEL_NODE_PARAMS_v2 p{};
  std::memcpy(&p, given, given->func != nullptr ? sizeof *given : sizeof p);
  return kernel_work(node, p);
}

}  // namespace

std::optional<GraphWork> work_of(GraphSource graph) {
  GraphWork work;
  return add_graph(graph, work) ? std::optional(std::move(work)) : std::nullopt;
}

const void* graph_named_by(const Call& call) { return parameter<CUgraphExec>(call, 0); }

GraphChange change_by(const Call& call) {
  using enum GraphChange::Kind;
  if (call.function->instantiates())
    return {*parameter<CUgraphExec*>(call, 0), replaced, parameter<CUgraph>(call, 1)};
  const void* graph = graph_named_by(call);
  const std::string_view name = call.function->name;
  if (name == "cuGraphExecUpdate") return {graph, replaced, parameter<CUgraph>(call, 1)};
  if (name.starts_with("cuGraphExecEvent") || name.starts_with("cuGraphExecHost"))
    return {graph, harmless};

  auto* const node = parameter<CUgraphNode>(call, 1);
  if (name == "cuGraphExecKernelNodeSetParams") {
    return {graph, node_set, nullptr,
            kernel_work_set(node, parameter<const CUDA_KERNEL_NODE_PARAMS_v1*>(call, 2))};
  }
  if (name == "cuGraphExecMemcpyNodeSetParams")
    return {graph, node_set, nullptr, copy_work(node, *parameter<const CUDA_MEMCPY3D*>(call, 2))};
  if (name == "cuGraphExecMemsetNodeSetParams") {
    return {graph, node_set, nullptr,
            memset_work(node, *parameter<const CUDA_MEMSET_NODE_PARAMS*>(call, 2))};
  }
  return {graph, unknown};
}

}  // namespace gpuprofile::cupti
