#include "cupti/sampling/timed_graph.h"

#include <cupti.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "cupti/sampling/api.h"

namespace gpuprofile::cupti {

struct TimedGraph::Handles {
  struct Node {
    bool does_work = false;
    std::vector<size_t> follows;
    CUevent after = nullptr;
  };

  CUgraph graph = nullptr;
  cuuint64_t flags = 0;
  CUgraphExec executable = nullptr;
  /// These two and the last two show what an event takes, though either pair may be held up.
  CUevent lead = nullptr;
  CUevent start = nullptr;
  CUevent trailer = nullptr;
  size_t last_node = 0;
  /// Recorded in the stream after each launch.
  CUevent ended = nullptr;
  std::vector<Node> nodes;

  bool add_event(CUevent& event, CUgraphNode after, CUgraphNode& added) const {
    const SamplingApi& api = sampling_api();
    return api.cuEventCreate(&event, unsigned{CU_EVENT_DEFAULT}).ok() &&
           api.cuGraphAddEventRecordNode(&added, graph, &after, size_t{after != nullptr}, event)
               .ok();
  }

  /// Notes what each node follows, and takes the graph's edges away.
  bool take_edges(const std::vector<CUgraphNode>& handles);
  bool add_events();
};

bool TimedGraph::Handles::take_edges(const std::vector<CUgraphNode>& handles) {
  const SamplingApi& api = sampling_api();
  size_t count = 0;
  if (!api.cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count).ok()) return false;
  if (count == 0) return true;
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (!api.cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count).ok())
    return false;
  // Such an edge lets a kernel run beside the one before it, which may wait for it.
  if (std::ranges::count(kinds, CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER,
                         &CUgraphEdgeData::from_port) > 0)
    return false;

  std::unordered_map<CUgraphNode, size_t> places;
  for (size_t place = 0; place < handles.size(); ++place) places[handles[place]] = place;
  for (size_t edge = 0; edge < count; ++edge) {
    std::vector<size_t>& follows = nodes[places.at(to[edge])].follows;
    const size_t before = places.at(from[edge]);
    if (std::ranges::count(follows, before) == 0) follows.push_back(before);
  }
  return api.cuGraphRemoveDependencies_v2(graph, from.data(), to.data(), kinds.data(), count).ok();
}

bool TimedGraph::Handles::add_events() {
  const SamplingApi& api = sampling_api();
  const std::optional<std::vector<CUgraphNode>> handles = nodes_in(graph);
  if (!handles) return false;
  nodes.resize(handles->size());
  CUgraphNode first = nullptr;
  if (!take_edges(*handles) || !add_event(lead, nullptr, first) ||
      !add_event(start, first, first) ||
      !api.cuEventCreate(&ended, unsigned{CU_EVENT_DISABLE_TIMING}).ok())
    return false;

  std::vector<CUgraphNode> afters(nodes.size());
  for (size_t place = 0; place < nodes.size(); ++place) {
    CUgraphNodeType type{};
    if (!api.cuGraphNodeGetType((*handles)[place], &type).ok() ||
        !add_event(nodes[place].after, (*handles)[place], afters[place]))
      return false;
    nodes[place].does_work = type == CU_GRAPH_NODE_TYPE_KERNEL ||
                             type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET;
  }
  std::vector<CUgraphNode> from;
  std::vector<CUgraphNode> to;
  for (size_t place = 0; place < nodes.size(); ++place) {
    if (nodes[place].follows.empty()) from.push_back(first);
    for (const size_t before : nodes[place].follows) from.push_back(afters[before]);
    to.resize(from.size(), (*handles)[place]);
  }
  const std::unordered_set<CUgraphNode> followed(from.begin(), from.end());
  for (last_node = nodes.size() - 1; followed.contains(afters[last_node]);) --last_node;
  CUgraphNode last = nullptr;
  return api.cuGraphAddDependencies_v2(graph, from.data(), to.data(), nullptr, from.size()).ok() &&
         add_event(trailer, afters[last_node], last);
}

std::unique_ptr<TimedGraph> TimedGraph::clone(GraphSource source, const void* executable) {
  const SamplingApi& api = sampling_api();
  auto handles = std::make_unique<Handles>();
  auto* const original = static_cast<CUgraphExec>(const_cast<void*>(executable));
  if (!api.cuGraphExecGetFlags(original, &handles->flags).ok() ||
      (handles->flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0 ||
      !api.cuGraphClone(&handles->graph, source).ok())
    return nullptr;
  return std::unique_ptr<TimedGraph>(new TimedGraph(std::move(handles)));
}

TimedGraph::TimedGraph(std::unique_ptr<Handles> handles) : handles_(std::move(handles)) {}

TimedGraph::~TimedGraph() {
  if (abandoned_) return;
  const SamplingApi& api = sampling_api();
  unload();
  api.cuGraphDestroy(handles_->graph);
  std::vector events{handles_->lead, handles_->start, handles_->trailer, handles_->ended};
  for (const Handles::Node& node : handles_->nodes) events.push_back(node.after);
  for (CUevent event : events) {
    if (event != nullptr) api.cuEventDestroy_v2(event);
  }
}

bool TimedGraph::is_instantiated() const { return handles_->executable != nullptr; }

bool TimedGraph::has_events() const { return handles_->lead != nullptr; }

void TimedGraph::instantiate() {
  const auto flags = handles_->flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
  was_refused_ = (!has_events() && !handles_->add_events()) ||
                 !sampling_api()
                      .cuGraphInstantiateWithFlags(&handles_->executable, handles_->graph, flags)
                      .ok();
}

void TimedGraph::unload() {
  if (is_instantiated()) sampling_api().cuGraphExecDestroy(std::exchange(handles_->executable, {}));
}

void TimedGraph::stand_in_for(const Call& launch) const {
  // The call's parameters are read from this block once the listener has returned.
  static_cast<cuGraphLaunch_params*>(const_cast<void*>(launch.parameters))->hGraph =
      handles_->executable;
}

void TimedGraph::launched(Stream stream) const {
  sampling_api().cuEventRecord(handles_->ended, stream);
}

void TimedGraph::make_wait(Stream stream) const {
  sampling_api().cuStreamWaitEvent(stream, handles_->ended, 0U);
}

std::vector<TimedGraph::Span> TimedGraph::read() {
  const OptionalInt event_ns =
      elapsed_ns(handles_->nodes[handles_->last_node].after, handles_->trailer);
  if (!event_ns) return {};
  event_ns_ = std::min(
      {event_ns_, *event_ns, elapsed_ns(handles_->lead, handles_->start).value_or(INT64_MAX)});
  std::vector<int64_t> ends_ns;
  for (const Handles::Node& node : handles_->nodes) {
    const OptionalInt end_ns = elapsed_ns(handles_->start, node.after);
    if (!end_ns) return {};
    ends_ns.push_back(*end_ns);
  }
  std::vector<Span> spans;
  for (size_t place = 0; const Handles::Node& node : handles_->nodes) {
    int64_t ready_ns = 0;
    for (const size_t before : node.follows) ready_ns = std::max(ready_ns, ends_ns[before]);
    const int64_t end_ns = ends_ns[place++];
    if (node.does_work)
      spans.push_back({end_ns - work_ns_in(end_ns - ready_ns - event_ns_), end_ns});
  }
  return spans;
}

}  // namespace gpuprofile::cupti
