// Counting the kernels of one context's graphs.
#pragma once

#include <map>
#include <memory>

#include "base/mutex.h"
#include "capture/sources/counters/context_counter.h"
#include "cupti/counters/graph_copy.h"

namespace gpuprofile::capture {

/// A launch in which no node is to be counted is left alone. Any other is run node by node. Any
/// thread may use it.
class GraphCounter {
 public:
  GraphCounter(SharedCounting& shared, ContextCounter& counter)
      : shared_(shared), counter_(counter) {}

  void instantiated(const cupti::Call& call);
  /// Its copy would no longer do what it does.
  void changed(const void* graph);
  void forget_all();

  /// On entering a graph's launch.
  /// True if it has run the nodes, and left the call an empty graph.
  bool count(const cupti::Call& launch);

 private:
  struct Known {
    Mutex mutex;
    std::optional<cupti::GraphCopy> copy GUARDED_BY(mutex);
    /// Why there is no copy.
    Note problem GUARDED_BY(mutex);
    /// One for each node: null for a copy or a memset.
    std::vector<const KnownKernel*> kernels GUARDED_BY(mutex);
  };

  std::shared_ptr<Known> find(const void* graph);
  std::vector<Candidate> see_nodes(const Known& graph, const cupti::Call& launch)
      REQUIRES(graph.mutex);
  bool is_ready(Known& graph, std::span<const Candidate> nodes) REQUIRES(graph.mutex);
  bool run_nodes(const cupti::GraphCopy& graph, std::span<const Candidate> nodes);

  SharedCounting& shared_;
  ContextCounter& counter_;
  Mutex mutex_;
  std::map<const void*, std::shared_ptr<Known>> graphs_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
