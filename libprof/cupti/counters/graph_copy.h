// Running a CUDA graph node by node.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cupti/entry_point.h"
#include "cupti/events.h"
#include "cupti/library.h"

namespace gpuprofile::cupti {

/// The executable graph that a call of the kind `graph_change` is about, or that a successful
/// instantiation made.
const void* graph_changed_by(const Call& call);
const void* graph_made_by(const Call& call);

/// A graph that is launched while the profiler runs silently loses its nodes, unless the profiler
/// also ran when it was instantiated, which slows each of its launches for good. So to count a
/// node, we launch the nodes of a copy ourselves, and leave the program's call an empty graph.
///
/// For one thread at a time, with the graph's context current.
class GraphCopy {
 public:
  struct Node {
    Activity::Kind kind{};
    /// As in an Activity.
    uint64_t id = 0;
    /// For a kernel: its mangled name, and its launch, except the stream.
    const char* kernel = nullptr;
    LaunchRequest request;
    /// For a copy.
    int64_t bytes = 0;
  };

  /// On leaving a successful instantiation. Throws Failure for a graph that cannot be run so.
  GraphCopy(const Library& library, const Call& instantiation);
  ~GraphCopy();

  /// In an order that respects the graph's edges.
  std::span<const Node> nodes() const { return nodes_; }

  /// Does what can fail before any node has run. Throws Failure.
  void prepare();
  /// Its record has the correlation id of the call that is under way, and not the node's id.
  Status launch(size_t node, Stream stream) const;
  /// On entering the program's launch, when the nodes have been launched: waits for them, as a
  /// later launch of the graph would have. The call then does nothing, or fails if `whole` is
  /// false.
  void stand_in_for(const Call& launch, bool whole) const;

 private:
  struct Handles;
  void add(size_t place, uint32_t graph);

  std::unique_ptr<Handles> handles_;
  std::vector<Node> nodes_;
};

}  // namespace gpuprofile::cupti
