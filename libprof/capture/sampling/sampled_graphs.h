// The program's executable graphs: what each holds, and the clone that times its nodes.
#pragma once

#include <deque>
#include <unordered_map>

#include "capture/sampling/errands.h"
#include "capture/sampling/launchers.h"

namespace gpuprofile::capture {

/// The program's threads use it.
class SampledGraphs {
 public:
  /// With `by_node` false, each graph is only ever timed as a whole.
  SampledGraphs(Launchers& launchers, Errands& errands, bool by_node)
      : launchers_(launchers), errands_(errands), by_node_(by_node) {}

  /// `place` is null for a thread with no current context.
  void changed(const cupti::GraphChange& change, const Place* place);
  void destroyed(const void* graph);

  struct Launch {
    Launcher* launcher = nullptr;
    /// It was drawn for a bracket.
    bool is_drawn = false;
  };
  /// Before each launch, whether it is logged or not.
  Launch launching(const void* graph, cupti::Stream stream, const Place& place);
  /// For that launch: the clone to put in its place, or null if it can only be timed as a whole.
  std::shared_ptr<cupti::TimedGraph> lend_clone(const void* graph);

  /// The context is gone, or calls about its graphs will go unheard.
  void forget(const Place& place);
  /// Takes a number that rises whenever graphs may have been changed without our hearing it.
  void drop_clones_unless(int unheard_changes);

  Allowance allowance{std::chrono::milliseconds(200)};

 private:
  struct Graph {
    Launcher* launcher = nullptr;
    const Place* place = nullptr;
    /// For each of the nodes that it was instantiated from, the place of its work in the launcher.
    std::unordered_map<const void*, size_t> nodes;
    /// Null once it would no longer do what the graph does.
    std::shared_ptr<cupti::TimedGraph> clone;
    /// The clone that was launched last, until the graph's next launch has been put behind that.
    std::shared_ptr<cupti::TimedGraph> ahead;
    /// It has had a change that an update does not undo, such as a node that was disabled.
    bool is_altered = false;
    std::optional<uint64_t> last_stream;
    /// The launch under way is in the stream of the one before it, if there was one.
    bool stays_in_stream = true;
    uint64_t launches = 0;
  };

  void read(Graph& graph, const cupti::GraphChange& change, bool is_update) REQUIRES(mutex_);
  void set_node(Graph& graph, const cupti::GraphChange& change) REQUIRES(mutex_);
  void lose_track(Graph& graph, const void* handle) REQUIRES(mutex_);
  std::shared_ptr<cupti::TimedGraph> make_clone(const cupti::GraphChange& change,
                                                const Place& place);
  /// Null unless the graph has a clone that may take its place in the launch under way.
  Graph* with_free_clone(const void* graph) REQUIRES(mutex_);
  /// Has an errand instantiate its clone. False if there is no room or no time for that.
  bool order_instantiation(const Graph& graph) REQUIRES(mutex_);

  Launchers& launchers_;
  Errands& errands_;
  const bool by_node_;
  Mutex mutex_;
  std::unordered_map<const void*, Graph> graphs_ GUARDED_BY(mutex_);
  int unheard_changes_ GUARDED_BY(mutex_) = 0;
  /// The clones that take memory on the GPU, oldest first.
  std::deque<std::pair<std::weak_ptr<cupti::TimedGraph>, const Place*>> instantiated_
      GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
