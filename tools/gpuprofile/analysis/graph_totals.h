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

  void add(ProcessId process, const Graph& launch);
  void add(ProcessId process, const Summary& summary);

  /// By total time, descending.
  std::vector<const GraphSummary*> sorted() const;
  Total total_ns() const;

 private:
  Durations& times_of(OptionalInt graph);

  std::map<OptionalInt, GraphSummary> graphs_;
};

}  // namespace gpuprofile::tool
