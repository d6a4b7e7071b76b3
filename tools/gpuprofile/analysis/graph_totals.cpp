#include "analysis/graph_totals.h"

#include <algorithm>

namespace gpuprofile::tool {

Durations& GraphTotals::times_of(OptionalInt graph) {
  if (graph < 0 || graph > max_numbered) graph.reset();
  GraphSummary& summary = graphs_[graph];
  summary.graph = graph;
  return summary.times;
}

void GraphTotals::add(ProcessId /*process*/, const Graph& launch) {
  times_of(launch.graph).add(measured_ns(launch));
}

void GraphTotals::add(ProcessId /*process*/, const Summary& summary) {
  if (summary.kind == OperationKind::graph && summary.count > 0)
    times_of(std::nullopt).add(summary);
}

std::vector<const GraphSummary*> GraphTotals::sorted() const {
  std::vector<const GraphSummary*> list;
  list.reserve(graphs_.size());
  for (const auto& [number, graph] : graphs_) list.push_back(&graph);
  std::ranges::stable_sort(list, std::greater{},
                           [](const GraphSummary* graph) { return graph->times.total_ns(); });
  return list;
}

Total GraphTotals::total_ns() const {
  Total total = 0;
  for (const auto& [number, graph] : graphs_) total += graph.times.total_ns();
  return total;
}

}  // namespace gpuprofile::tool
