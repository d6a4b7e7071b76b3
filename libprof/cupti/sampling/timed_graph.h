// Timing the nodes of a graph, by launching a clone with an event after each node in its place.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "cupti/sampling/graph_work.h"

namespace gpuprofile::cupti {

/// One thread at a time launches it, with its context current. Another may read it in between.
class TimedGraph {
 public:
  /// From the start of the graph.
  struct Span {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
  };

  /// For a source whose work can be timed. Null if the driver refuses.
  static std::unique_ptr<TimedGraph> clone(GraphSource source, const void* executable);
  ~TimedGraph();

  /// Whether it holds memory on the GPU, and can be launched at once.
  bool is_instantiated() const;
  /// The driver would not instantiate it, or events would change the order of its work.
  bool was_refused() const { return was_refused_; }
  bool has_events() const;

  // These wait for as long as any thread waits for room in a stream. So does the destructor, once
  // it has events.
  void instantiate();
  /// Gives its memory on the GPU back.
  void unload();

  /// Its context is gone, and with it what the destructor would have freed.
  void abandon() { abandoned_ = true; }

  /// While it is instantiated or unloaded, and from a launch until its times have been read.
  std::atomic<bool> in_use = false;

  /// On entering the program's launch: has the call launch this graph instead.
  void stand_in_for(const Call& launch) const;
  /// On leaving it.
  void launched(Stream stream) const;
  /// CUDA runs the launches of one graph one after another, whatever their streams. This does the
  /// same for a launch of the original that follows ours.
  void make_wait(Stream stream) const;

  /// Once it has ended: a span for each of its `NodeWork`. Empty if the driver cannot tell.
  std::vector<Span> read();

 private:
  struct Handles;
  explicit TimedGraph(std::unique_ptr<Handles> handles);

  std::unique_ptr<Handles> handles_;
  /// The least time that was seen between two events in a row.
  int64_t event_ns_ = INT64_MAX;
  bool was_refused_ = false;
  bool abandoned_ = false;
};

}  // namespace gpuprofile::cupti
