// The work that a graph holds, read from its nodes.
#pragma once

#include <optional>
#include <vector>

#include "cupti/sampling/transfers.h"

struct CUgraph_st;

namespace gpuprofile::cupti {

using GraphSource = CUgraph_st*;

/// A kernel, a copy or a memset.
struct NodeWork {
  const void* node = nullptr;
  OperationKind kind{};
  LaunchRequest launch;
  Transfer transfer;
};

struct GraphWork {
  /// With that of child graphs, but not of conditional nodes, which may run any number of times.
  std::vector<NodeWork> nodes;
  /// A clone of it does the same as it does, and events can go between its nodes.
  bool can_be_timed = true;
};

/// Empty if the driver will not take it apart.
std::optional<GraphWork> work_of(GraphSource graph);

/// The executable graph that a `graph_change` is about.
const void* graph_named_by(const Call& call);

/// What a successful instantiation or `graph_change` did to an executable graph that still exists.
struct GraphChange {
  enum class Kind : uint8_t {
    /// It has the nodes of `source`.
    replaced,
    /// One node has new parameters, which are in `node`.
    node_set,
    /// A node that does no work has new parameters.
    harmless,
    unknown,
  };

  const void* graph = nullptr;
  Kind kind = Kind::unknown;
  GraphSource source = nullptr;
  NodeWork node;
};

GraphChange change_by(const Call& call);

}  // namespace gpuprofile::cupti
