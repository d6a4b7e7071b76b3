// The driver's functions for taking graphs apart and putting them together. A graph's nodes form
// one chain.
#include "fake_cuda/driver/tracing.h"

using namespace fake_cuda;

namespace {

constexpr int64_t copy_node_ns = 2000;

// A node's handle is the address of its task.
CUgraphNode handle_of(Task& task) { return reinterpret_cast<CUgraphNode>(&task); }
Task& task_of(CUgraphNode node) { return *reinterpret_cast<Task*>(node); }

size_t place_in(CUgraph graph, CUgraphNode node) { return &task_of(node) - graph->nodes.data(); }

void list_nodes(CUgraph graph, size_t first, size_t count, CUgraphNode* nodes) {
  for (size_t i = 0; nodes != nullptr && i < count; ++i)
    nodes[i] = handle_of(graph->nodes[first + i]);
}

}  // namespace

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return traced(CALL(cuGraphCreate, graph, flags),
                [&] { *graph = new CUgraph_st{.id = new_graph_id()}; });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph graph) {
  return traced(CALL(cuGraphClone, clone, graph), [&] {
    *clone = new CUgraph_st(*graph);
    // So that handles outlast the adding of events.
    (*clone)->nodes.reserve(2 * graph->nodes.size() + 2);
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return traced(CALL(cuGraphGetNodes, graph, nodes, count), [&] {
    *count = graph->nodes.size();
    list_nodes(graph, 0, *count, nodes);
  });
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* data, size_t* count) {
  return traced(CALL(cuGraphGetEdges_v2, graph, from, to, data, count), [&] {
    *count = graph->nodes.empty() ? 0 : graph->nodes.size() - 1;
    list_nodes(graph, 0, *count, from);
    list_nodes(graph, 1, *count, to);
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  constexpr std::array types{CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMCPY,
                             CU_GRAPH_NODE_TYPE_MEMSET};
  return traced(CALL(cuGraphNodeGetType, node, type), [&] {
    const Task& task = task_of(node);
    *type = types.at(task.what.index());
    if (task.marker) *type = CU_GRAPH_NODE_TYPE_EVENT_RECORD;
    if (task.body) *type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    if (task.allocated_bytes > 0) *type = CU_GRAPH_NODE_TYPE_MEM_ALLOC;
  });
}

/// Only for all of a graph's edges, which are then replaced by another chain.
CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData* data, size_t count) {
  return traced(CALL(cuGraphRemoveDependencies_v2, graph, from, to, data, count), [] {});
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return traced(CALL(cuGraphAddDependencies_v2, graph, from, to, data, count), [&] {
    for (size_t i = 0; i < count; ++i)
      graph->edges[place_in(graph, from[i])] = place_in(graph, to[i]);
  });
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                   size_t count, CUevent event) {
  return traced(CALL(cuGraphAddEventRecordNode, node, graph, after, count, event), [&] {
    if (count > 0) graph->edges[place_in(graph, *after)] = graph->nodes.size();
    *node = handle_of(graph->nodes.emplace_back(timed_event(event)));
  });
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  return traced(CALL(cuGraphKernelNodeGetParams_v2, node, params), [&] {
    auto& kernel = std::get<Kernel>(task_of(node).what);
    kernel.argument_list = {kernel.arguments.data(), kernel.arguments.data() + 1};
    const auto [gx, gy, gz] = kernel.grid;
    const auto [bx, by, bz] = kernel.block;
    *params = {
        kernel.function, gx, gy, gz, bx, by, bz, kernel.smem_dynamic, kernel.argument_list.data()};
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue* value) {
  return traced(CALL(cuGraphKernelNodeGetAttribute, node, attribute, value), [&] {
    *value = {};
    if (attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      value->cooperative = std::get<Kernel>(task_of(node).what).cooperative;
  });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* params) {
  return traced(CALL(cuGraphMemcpyNodeGetParams, node, params), [&] {
    const Copy& copy = std::get<Copy>(task_of(node).what);
    *params = {.WidthInBytes = copy.bytes, .Height = 1, .Depth = 1};
    for (const auto& [place, type] :
         {std::pair(copy.from, &params->srcMemoryType), std::pair(copy.to, &params->dstMemoryType)})
      *type = place.kind == Place::Kind::device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  });
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* params) {
  return traced(CALL(cuGraphMemsetNodeGetParams, node, params), [&] {
    *params = {.elementSize = 1, .width = std::get<Memset>(task_of(node).what).bytes, .height = 1};
  });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMCPY3D* params, CUcontext context) {
  return traced(CALL(cuGraphAddMemcpyNode, node, graph, after, count, params, context), [&] {
    const Place device{Place::Kind::device, context};
    graph->nodes.push_back({Copy{params->WidthInBytes, device, device, true}, copy_node_ns});
  });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext context, unsigned initial, unsigned flags) {
  return traced(CALL(cuGraphConditionalHandleCreate, handle, graph, context, initial, flags),
                [&] { *handle = graph->id; });
}

/// Only for WHILE nodes, one to a graph.
CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                           const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* params) {
  return traced(CALL(cuGraphAddNode_v2, node, graph, after, edges, count, params), [&] {
    thread_local CUgraph body = nullptr;
    body = new CUgraph_st{.id = new_graph_id()};
    params->conditional.phGraph_out = &body;
    graph->nodes.push_back(
        {.what = Memset{}, .unrecorded = true, .body = std::shared_ptr<CUgraph_st>(body)});
    announce_node(graph->id, static_cast<uint32_t>(graph->nodes.size() - 1));
  });
}

CUresult cuGraphUpload(CUgraphExec graph, CUstream stream) {
  return traced(CALL(cuGraphUpload, graph, stream), [] {});
}

CUresult cuGraphExecGetFlags(CUgraphExec graph, cuuint64_t* flags) {
  return traced(CALL(cuGraphExecGetFlags, graph, flags), [&] { *flags = graph->flags; });
}

CUresult cuGraphExecDestroy(CUgraphExec graph) {
  wait_until_no_thread_needs_room();
  return traced(CALL(cuGraphExecDestroy, graph), [&] { delete graph; });
}

CUresult cuGraphExecUpdate_v2(CUgraphExec executable, CUgraph graph,
                              CUgraphExecUpdateResultInfo* info) {
  return traced(CALL(cuGraphExecUpdate_v2, executable, graph, info),
                [&] { executable->nodes = graph->nodes; });
}

/// Only for a graph's first node. As on a GPU, an update leaves it as it is.
CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  return traced(CALL(cuGraphNodeSetEnabled, executable, node, enabled),
                [&] { executable->skips_first = enabled == 0; });
}
