#include "capture/sampling/sampled_graphs.h"

#include "cupti/sampling/queries.h"

namespace gpuprofile::capture {

using cupti::GraphChange;

void SampledGraphs::destroyed(const void* graph) {
  const cupti::CapturesSpared spared;
  const Lock lock(mutex_);
  graphs_.erase(graph);
}

void SampledGraphs::changed(const GraphChange& change, const Place* place) {
  const cupti::CapturesSpared spared;
  const Lock lock(mutex_);
  if (place == nullptr && !graphs_.contains(change.graph)) return;
  const auto [found, is_new] = graphs_.try_emplace(change.graph, Graph{.place = place});
  Graph& graph = found->second;
  graph.clone = nullptr;
  graph.is_altered |= change.kind == GraphChange::Kind::unknown;
  if (change.kind == GraphChange::Kind::replaced && by_node_ && !graph.is_altered) {
    read(graph, change, !is_new);
  } else if (is_new || change.kind == GraphChange::Kind::unknown) {
    lose_track(graph, change.graph);
  } else if (change.kind == GraphChange::Kind::node_set) {
    set_node(graph, change);
  }
}

void SampledGraphs::read(Graph& graph, const GraphChange& change, bool is_update) {
  const std::optional<cupti::GraphWork> source = cupti::work_of(change.source);
  if (!source) return lose_track(graph, change.graph);
  std::vector<Work> work;
  for (const cupti::NodeWork& node : source->nodes) {
    const std::optional<Work> one = launchers_.work_of(node, *graph.place);
    if (!one) return lose_track(graph, change.graph);
    // Later calls go on naming the nodes of the first source.
    if (!is_update) graph.nodes[node.node] = work.size();
    work.push_back(*one);
  }
  const bool by_node = source->can_be_timed && !work.empty();
  const int64_t clone_ns = std::ssize(work) * cost_ns::cloned_node;
  bool is_new = false;
  graph.launcher =
      &launchers_.of_graph(std::move(work), by_node, change.graph, *graph.place, is_new);
  // It is now or never, as the program may destroy the source.
  if (by_node && !graph.launcher->work.empty() &&
      ((is_new && !is_update) || allowance.spend(clone_ns)))
    graph.clone = make_clone(change, *graph.place);
}

std::shared_ptr<cupti::TimedGraph> SampledGraphs::make_clone(const GraphChange& change,
                                                             const Place& place) {
  std::unique_ptr made = cupti::TimedGraph::clone(change.source, change.graph);
  if (!made) return nullptr;
  return {made.release(), [this, &place](cupti::TimedGraph* clone) {
            const auto destroy = [clone, &place] {
              if (place.has_ended) clone->abandon();
              delete clone;
            };
            clone->has_events() ? errands_.post(place, destroy) : destroy();
          }};
}

void SampledGraphs::set_node(Graph& graph, const GraphChange& change) {
  const auto place = graph.nodes.find(change.node.node);
  const std::optional<Work> now = launchers_.work_of(change.node, *graph.place);
  if (place == graph.nodes.end() || !now || place->second >= graph.launcher->work.size())
    return lose_track(graph, change.graph);
  // Another grid changes only the time, which is measured. Other bytes would be miscounted.
  const Work& before = graph.launcher->work[place->second];
  if (now->name != before.name || (now->kernel == nullptr && now->size != before.size))
    lose_track(graph, change.graph);
}

void SampledGraphs::lose_track(Graph& graph, const void* handle) {
  bool is_new = false;
  graph.launcher = &launchers_.of_graph({}, false, handle, *graph.place, is_new);
}

SampledGraphs::Launch SampledGraphs::launching(const void* graph, cupti::Stream stream,
                                               const Place& place) {
  const std::optional<uint64_t> id = cupti::id_of(stream);
  const Lock lock(mutex_);
  const auto [found, is_new] = graphs_.try_emplace(graph, Graph{.place = &place});
  Graph& known = found->second;
  if (is_new) lose_track(known, graph);
  known.stays_in_stream =
      known.place == &place && id && (known.launches == 0 || known.last_stream == id);
  if (known.ahead && !known.stays_in_stream) known.ahead->make_wait(stream);
  known.ahead = nullptr;
  known.last_stream = id;
  return {known.launcher, known.launcher->is_drawn(known.launches++)};
}

SampledGraphs::Graph* SampledGraphs::with_free_clone(const void* graph) {
  const auto found = graphs_.find(graph);
  if (found == graphs_.end()) return nullptr;
  Graph& known = found->second;
  const bool is_free = known.clone && !known.clone->in_use && !known.clone->was_refused();
  return is_free && known.stays_in_stream ? &known : nullptr;
}

std::shared_ptr<cupti::TimedGraph> SampledGraphs::lend_clone(const void* graph) {
  Lock lock(mutex_);
  Graph* known = with_free_clone(graph);
  if (known == nullptr || !allowance.spend(known->launcher->sample_cost_ns)) return nullptr;
  if (!known->clone->is_instantiated()) {
    if (!order_instantiation(*known)) return nullptr;
    lock.unlock();
    errands_.wait();
    lock.lock();
    known = with_free_clone(graph);
    if (known == nullptr || !known->clone->is_instantiated()) return nullptr;
  }
  known->ahead = known->clone;
  known->clone->in_use = true;
  return {known->clone.get(), [owner = known->clone](auto* clone) { clone->in_use = false; }};
}

bool SampledGraphs::order_instantiation(const Graph& graph) {
  // One of 415 nodes takes 2 MiB.
  constexpr size_t max_instantiated = 4;
  std::erase_if(instantiated_, [](const auto& entry) { return entry.first.expired(); });
  if (instantiated_.size() == max_instantiated) {
    const std::shared_ptr oldest = instantiated_.front().first.lock();
    const Place& place = *instantiated_.front().second;
    if (oldest) {
      if (oldest->in_use.exchange(true)) return false;
      errands_.post(place, [oldest, &place] {
        if (!place.has_ended) oldest->unload();
        oldest->in_use = false;
      });
    }
    instantiated_.pop_front();
  }
  if (!allowance.spend(std::ssize(graph.launcher->work) * cost_ns::instantiated_node)) return false;
  graph.clone->in_use = true;
  errands_.post(*graph.place, [clone = graph.clone, place = graph.place] {
    if (!place->has_ended) clone->instantiate();
    clone->in_use = false;
  });
  instantiated_.emplace_back(graph.clone, graph.place);
  return true;
}

void SampledGraphs::drop_clones_unless(int unheard_changes) {
  const cupti::CapturesSpared spared;
  const Lock lock(mutex_);
  if (std::exchange(unheard_changes_, unheard_changes) == unheard_changes) return;
  for (auto& [handle, graph] : graphs_) graph.clone = nullptr;
}

void SampledGraphs::forget(const Place& place) {
  const cupti::CapturesSpared spared;
  const Lock lock(mutex_);
  std::erase_if(graphs_, [&](const auto& entry) { return entry.second.place == &place; });
}

}  // namespace gpuprofile::capture
