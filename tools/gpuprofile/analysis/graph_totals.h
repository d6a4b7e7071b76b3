// The time of graphs that were logged whole. It is kept apart from the kernels', which may hold
// estimates of the same graphs' nodes.
#pragma once

#include <map>
#include <vector>

#include "model/durations.h"
#include "model/processes.h"
#include "record/records.h"

namespace gpuprofile::tool {

struct GraphSummary {
  /// The number that its process gave it. Empty for launches that `summary` lines hold.
  OptionalInt graph;
  Durations times;
};

class GraphTotals {
 public:
  /// A program may make new graphs for ever. Those with higher numbers share the row of no number.
  static constexpr int64_t max_numbered = 10'000;

  void add(ProcessId /*process*/, const Graph& launch) {
    times_of(launch.graph).add(measured_ns(launch));
  }
  void add(ProcessId /*process*/, const Summary& summary) {
    if (summary.kind == OperationKind::graph && summary.count > 0) times_of({}).add(summary);
  }
  void merge(const GraphTotals& other) {
    for (const auto& [number, graph] : other.graphs_) times_of(number).merge(graph.times);
  }

  /// By total time, descending.
  std::vector<const GraphSummary*> sorted() const { return by_total_time(graphs_); }
  Total total_ns() const { return total_time_ns(graphs_); }

 private:
  Durations& times_of(OptionalInt graph) {
    if (graph < 0 || graph > max_numbered) graph.reset();
    return graphs_.try_emplace(graph, GraphSummary{graph}).first->second.times;
  }

  std::map<OptionalInt, GraphSummary> graphs_;
};

}  // namespace gpuprofile::tool
