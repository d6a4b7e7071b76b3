#include "capture/sources/counters/graph_counter.h"

#include <algorithm>

#include "capture/sources/counters/messages.h"
#include "cupti/counters/messages.h"

namespace gpuprofile::capture {

void GraphCounter::instantiated(const cupti::Call& call) {
  auto graph = std::make_shared<Known>();
  Lock filling(graph->mutex);
  try {
    for (const auto& node : graph->copy.emplace(shared_.library, call).nodes()) {
      graph->kernels.push_back(node.kernel == nullptr ? nullptr
                                                      : &shared_.session.kernels.find(node.kernel));
    }
  } catch (const Failure& failure) {
    graph->problem = failure.note();
  }
  filling.unlock();
  const Lock lock(mutex_);
  graphs_[cupti::graph_made_by(call)].swap(graph);
}

void GraphCounter::changed(const void* graph) {
  // So that the driver is called with no lock held.
  const std::shared_ptr<Known> last_owner = find(graph);
  const Lock lock(mutex_);
  graphs_.erase(graph);
}

void GraphCounter::forget_all() {
  decltype(graphs_) last_owner;
  const Lock lock(mutex_);
  last_owner.swap(graphs_);
}

bool GraphCounter::count(const cupti::Call& launch) {
  const std::shared_ptr<Known> graph = find(launch.request().graph);
  if (!graph) {
    shared_.refuse_graph(
        launch.correlation,
        messages::uncounted_graph({shared_.session.loading.relay != nullptr
                                       ? "was made before this profile began, or was changed since"
                                       : "was changed after it was instantiated"}));
    return false;
  }
  const Lock lock(graph->mutex);
  if (!graph->copy) {
    shared_.refuse_graph(launch.correlation, graph->problem);
    return false;
  }
  shared_.refused_calls.forget(launch.correlation);
  const std::vector<Candidate> nodes = see_nodes(*graph, launch);
  const auto is_awaited = [&](const Candidate& node) { return counter_.awaits(node); };
  if (std::ranges::none_of(nodes, is_awaited) || !is_ready(*graph, nodes)) return false;
  const bool all_ran = run_nodes(*graph->copy, nodes);
  if (shared_.settings.trace.graphs == GraphDetail::whole)
    shared_.ledger.expect_node({launch.correlation}, cupti::Activity::Kind::graph);
  graph->copy->stand_in_for(launch, all_ran);
  return true;
}

std::shared_ptr<GraphCounter::Known> GraphCounter::find(const void* graph) {
  const Lock lock(mutex_);
  const auto found = graphs_.find(graph);
  return found == graphs_.end() ? nullptr : found->second;
}

std::vector<Candidate> GraphCounter::see_nodes(const Known& graph, const cupti::Call& launch) {
  const cupti::Stream stream = launch.request().stream;
  std::vector<Candidate> nodes;
  nodes.reserve(graph.kernels.size());
  for (const auto& node : graph.copy->nodes()) {
    Candidate candidate{graph.kernels[nodes.size()], node.request, {launch.correlation, node.id}};
    candidate.request.stream = stream;
    if (candidate.kernel != nullptr && candidate.kernel->traced) shared_.see(candidate);
    nodes.push_back(candidate);
  }
  return nodes;
}

bool GraphCounter::is_ready(Known& graph, std::span<const Candidate> nodes) {
  if (const Refusal refusal = counter_.make_room_for(nodes)) {
    for (const Candidate& node : nodes) shared_.refuse(node, *refusal);
    return false;
  }
  try {
    graph.copy->prepare();
  } catch (const Failure& failure) {
    graph.problem = failure.note();
    graph.copy.reset();
    shared_.refuse_graph(nodes.front().key.correlation, graph.problem);
  }
  return graph.copy.has_value();
}

bool GraphCounter::run_nodes(const cupti::GraphCopy& graph, std::span<const Candidate> nodes) {
  // A launch with no record at all is counted as lost elsewhere, and as one.
  bool has_record = false;
  int64_t unrecorded = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const bool counted = counter_.begin(nodes[i]);
    if (counted || shared_.is_tracing()) {
      has_record = true;
    } else if (nodes[i].kernel != nullptr && nodes[i].kernel->traced) {
      ++unrecorded;
    }
    if (has_record) shared_.lost_nodes += std::exchange(unrecorded, 0);
    const int64_t began_ns = monotonic_ns();
    if (!counted || !counter_.replays())
      shared_.ledger.expect_node(nodes[i].key, graph.nodes()[i].kind, graph.nodes()[i].bytes);
    const cupti::Status status = graph.launch(i, nodes[i].request.stream);
    if (counted) {
      counter_.end_counted(status.ok());
    } else {
      counter_.end_uncounted();
      shared_.charge(Duration(monotonic_ns() - began_ns));
    }
    if (!status.ok()) {
      shared_.tell_once(messages::graph_node_failed({status.text()}));
      return false;
    }
  }
  return true;
}

}  // namespace gpuprofile::capture
