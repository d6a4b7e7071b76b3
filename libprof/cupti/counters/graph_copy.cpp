#include "cupti/counters/graph_copy.h"

#include <cupti.h>

#include <map>
#include <set>

#include "cupti/counters/api.h"
#include "cupti/counters/driver_api.h"

namespace gpuprofile::cupti {
namespace {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

Owned<CUgraph_st> own(CUgraph graph) {
  return {graph, [](CUgraph owned) { counting_driver().cuGraphDestroy(owned); }};
}

Owned<CUgraphExec_st> own(CUgraphExec graph) {
  return {graph, [](CUgraphExec owned) { counting_driver().cuGraphExecDestroy(owned); }};
}

[[noreturn]] void refuse_graph(std::string_view why) {
  throw Failure(messages::uncounted_graph({why}));
}

void check_graph(Status status) {
  if (!status.ok()) refuse_graph("cannot be taken apart (" + status.text() + ")");
}

/// Every function that instantiates begins with these parameters.
const auto& instantiation_of(const Call& call) {
  return *static_cast<const cuGraphInstantiateWithFlags_params*>(call.parameters);
}

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  size_t count = 0;
  check_graph(counting_driver().cuGraphGetNodes(graph, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) check_graph(counting_driver().cuGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

/// Indices into `nodes` in topological order. Independent nodes keep their order of creation.
std::vector<size_t> running_order(CUgraph graph, std::span<const CUgraphNode> nodes) {
  const auto& get_edges = counting_driver().cuGraphGetEdges_v2;
  size_t count = 0;
  check_graph(get_edges(graph, nullptr, nullptr, nullptr, &count));
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) check_graph(get_edges(graph, from.data(), to.data(), kinds.data(), &count));

  std::map<CUgraphNode, size_t> places;
  for (size_t place = 0; place < nodes.size(); ++place) places[nodes[place]] = place;
  std::vector<std::vector<size_t>> followers(nodes.size());
  std::vector<size_t> waits(nodes.size());
  for (size_t edge = 0; edge < count; ++edge) {
    followers[places.at(from[edge])].push_back(places.at(to[edge]));
    ++waits[places.at(to[edge])];
  }
  std::set<size_t> ready;
  for (size_t place = 0; place < nodes.size(); ++place) {
    if (waits[place] == 0) ready.insert(place);
  }
  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const size_t next : followers[order.back()]) {
      if (--waits[next] == 0) ready.insert(next);
    }
  }
  return order;
}

/// An executable graph of whatever `fill` adds.
Owned<CUgraphExec_st> small_graph(const auto& fill) {
  CUgraph graph = nullptr;
  check_graph(counting_driver().cuGraphCreate(&graph, 0U));
  const Owned<CUgraph_st> owned = own(graph);
  fill(graph);
  CUgraphExec executable = nullptr;
  check_graph(counting_driver().cuGraphInstantiateWithFlags(&executable, graph, 0ULL));
  return own(executable);
}

int64_t bytes_copied_by(CUgraphNode node) {
  CUDA_MEMCPY3D copy{};
  check_graph(counting_driver().cuGraphMemcpyNodeGetParams(node, &copy));
  return static_cast<int64_t>(copy.WidthInBytes * copy.Height * copy.Depth);
}

void add_copy(CUgraph graph, CUgraphNode like, Context context) {
  CUgraphNode added = nullptr;
  CUDA_MEMCPY3D copy{};
  check_graph(counting_driver().cuGraphMemcpyNodeGetParams(like, &copy));
  check_graph(counting_driver().cuGraphAddMemcpyNode(&added, graph, nullptr, 0U, &copy, context));
}

/// Not as a graph of its own, since CUPTI would record that as a copy.
Status launch_memset(const CUDA_MEMSET_NODE_PARAMS& fill, Stream stream) {
  const CountingDriverApi& api = counting_driver();
  if (fill.elementSize == 1) return api.cuMemsetD8Async(fill.dst, fill.value, fill.width, stream);
  if (fill.elementSize == 2) return api.cuMemsetD16Async(fill.dst, fill.value, fill.width, stream);
  return api.cuMemsetD32Async(fill.dst, fill.value, fill.width, stream);
}

/// Returns the kernel's cluster: the one attribute that its results can depend on.
CUlaunchAttributeValue read_kernel(CUgraphNode handle, Context context, GraphCopy::Node& node) {
  const CountingDriverApi& api = counting_driver();
  CUDA_KERNEL_NODE_PARAMS_v2 p{};
  check_graph(api.cuGraphKernelNodeGetParams_v2(handle, &p));
  if (p.ctx != nullptr && p.ctx != context) refuse_graph("spans several contexts");
  check_graph(p.func != nullptr ? api.cuFuncGetName(&node.kernel, p.func)
                                : api.cuKernelGetName(&node.kernel, p.kern));
  CUlaunchAttributeValue cooperative{};
  CUlaunchAttributeValue cluster{};
  check_graph(
      api.cuGraphKernelNodeGetAttribute(handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &cooperative));
  check_graph(
      api.cuGraphKernelNodeGetAttribute(handle, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &cluster));
  node.request = {.function = p.func != nullptr ? p.func : reinterpret_cast<Function>(p.kern),
                  .grid = {p.gridDimX, p.gridDimY, p.gridDimZ},
                  .block = {p.blockDimX, p.blockDimY, p.blockDimZ},
                  .smem_dynamic = p.sharedMemBytes,
                  .cooperative = cooperative.cooperative != 0,
                  .arguments = p.kernelParams,
                  .packed_arguments = p.extra};
  return cluster;
}

}  // namespace

const void* graph_changed_by(const Call& call) {
  return static_cast<const cuGraphExecDestroy_params*>(call.parameters)->hGraphExec;
}

const void* graph_made_by(const Call& call) { return *instantiation_of(call).phGraphExec; }

struct GraphCopy::Handles {
  struct OfNode {
    CUgraphNode node = nullptr;
    CUlaunchAttribute cluster{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    CUDA_MEMSET_NODE_PARAMS fill{};
    /// A copy runs as a graph of its own, which keeps all its parameters.
    Owned<CUgraphExec_st> alone = own(CUgraphExec{});
  };

  Context context = nullptr;
  /// The program may destroy its graph at once. This one keeps the kernels' arguments.
  Owned<CUgraph_st> clone = own(CUgraph{});
  Owned<CUgraphExec_st> empty = own(CUgraphExec{});
  std::vector<CUgraphNode> by_place;
  /// One for each of `nodes_`.
  std::vector<OfNode> of_nodes;
};

GraphCopy::GraphCopy(const Library& library, const Call& instantiation)
    : handles_(std::make_unique<Handles>(instantiation.context)) {
  const auto& made = instantiation_of(instantiation);
  cuuint64_t flags = 0;
  check_graph(counting_driver().cuGraphExecGetFlags(*made.phGraphExec, &flags));
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
    refuse_graph("can be launched from the device");
  }
  uint32_t graph = 0;
  check_graph(TargetApi{library.handle}.cuptiGetGraphExecId(*made.phGraphExec, &graph));
  CUgraph clone = nullptr;
  check_graph(counting_driver().cuGraphClone(&clone, made.hGraph));
  handles_->clone = own(clone);
  handles_->by_place = nodes_of(clone);
  for (const size_t place : running_order(clone, handles_->by_place)) add(place, graph);
}

GraphCopy::~GraphCopy() = default;

void GraphCopy::add(size_t place, uint32_t graph) {
  Handles::OfNode handles{handles_->by_place[place]};
  Node node{.id = uint64_t{graph} << 32U | place};
  CUgraphNodeType type{};
  check_graph(counting_driver().cuGraphNodeGetType(handles.node, &type));
  switch (type) {
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return;
    case CU_GRAPH_NODE_TYPE_KERNEL:
      node.kind = Activity::Kind::kernel;
      handles.cluster.value = read_kernel(handles.node, handles_->context, node);
      break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      node.kind = Activity::Kind::copy;
      node.bytes = bytes_copied_by(handles.node);
      break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
      node.kind = Activity::Kind::memset;
      check_graph(counting_driver().cuGraphMemsetNodeGetParams(handles.node, &handles.fill));
      if (handles.fill.height > 1) refuse_graph("has a memset of several rows");
      break;
    default:
      refuse_graph("has nodes other than kernels, copies and memsets");
  }
  nodes_.push_back(node);
  handles_->of_nodes.push_back(std::move(handles));
}

void GraphCopy::prepare() {
  if (handles_->empty) return;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].kind != Activity::Kind::copy) continue;
    Handles::OfNode& handles = handles_->of_nodes[i];
    handles.alone =
        small_graph([&](CUgraph graph) { add_copy(graph, handles.node, handles_->context); });
  }
  handles_->empty = small_graph([](CUgraph /*graph*/) {});
}

Status GraphCopy::launch(size_t node, Stream stream) const {
  Handles::OfNode& handles = handles_->of_nodes.at(node);
  if (handles.alone) return counting_driver().cuGraphLaunch(handles.alone.get(), stream);
  if (nodes_[node].kind == Activity::Kind::memset) return launch_memset(handles.fill, stream);
  const LaunchRequest& request = nodes_[node].request;
  const auto narrow = [](int64_t number) { return static_cast<unsigned>(number); };
  const auto& cluster = handles.cluster.value.clusterDim;
  const CUlaunchConfig config{narrow(request.grid[0]),
                              narrow(request.grid[1]),
                              narrow(request.grid[2]),
                              narrow(request.block[0]),
                              narrow(request.block[1]),
                              narrow(request.block[2]),
                              narrow(request.smem_dynamic),
                              stream,
                              &handles.cluster,
                              cluster.x * cluster.y * cluster.z > 1 ? 1U : 0U};
  return counting_driver().cuLaunchKernelEx(&config, request.function, request.arguments,
                                            request.packed_arguments);
}

void GraphCopy::stand_in_for(const Call& launch, bool whole) const {
  const CountingDriverApi& api = counting_driver();
  // In any other mode, waiting would ruin a capture that another thread has begun meanwhile.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  api.cuThreadExchangeStreamCaptureMode(&mode);
  api.cuStreamSynchronize(launch.request().stream);
  api.cuThreadExchangeStreamCaptureMode(&mode);
  // The driver reads a call's parameters from this block when the callback has returned.
  static_cast<cuGraphLaunch_params*>(const_cast<void*>(launch.parameters))->hGraph =
      whole ? handles_->empty.get() : nullptr;
}

}  // namespace gpuprofile::cupti
