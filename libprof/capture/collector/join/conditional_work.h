// Finds the launch that each kernel inside a graph's IF, WHILE or SWITCH node belongs to.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "capture/launch.h"

namespace gpuprofile::capture {

/// CUPTI reports such a kernel as soon as it has run, with its graph but no correlation id, and on
/// a stream of the driver's own. The launches of one graph run one after another, so the kernel
/// belongs to the latest that can have begun: one that had been called, whose stream had finished
/// the work before it, and whose ordinary nodes, if they come first, had started.
///
/// Used by the collector alone.
class ConditionalWork {
 public:
  using Output = std::function<void(cupti::Activity&, const Origin*)>;

  /// Whether no graph is known that may have conditional nodes. The rest can then be skipped.
  bool is_idle() const { return graphs_.empty() && held_.empty(); }
  void add_graph(const cupti::GraphInstantiated& graph);

  /// A graph's launch has been called. `is_due` says whether a call has a record still to come.
  void entered(const Origin& call, uint32_t correlation,
               const std::function<bool(uint32_t)>& is_due);
  /// Any launch of a kernel or a graph has returned.
  void left(const Origin& call, uint32_t correlation, bool succeeded);
  /// Takes every record. Keeps those of conditional work.
  void add(const cupti::Activity& activity);

  /// Hands over, in the order of their start, the kernels whose launch is known by now. All other
  /// work that ended before `delivered_ns` has had its record, and if `complete`, all work has.
  void release(int64_t delivered_ns, bool complete, const Output& output);

  /// Hands over and forgets the launches that may not have ended, of graphs that have run such
  /// work.
  void give_up(const std::function<void(const Origin&)>& take);

 private:
  /// Beyond these, the oldest are forgotten, and their kernels lack their launch.
  static constexpr size_t max_graphs = 4096;
  static constexpr size_t max_launches = 1U << 17U;

  /// Of the ordinary records of one call. 0 until there is one.
  struct Span {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
  };
  struct Replay {
    Origin origin;
    uint32_t correlation = 0;
    /// The launch before it on its stream, and whether that is sure to get a record.
    uint32_t ahead = 0;
    bool ahead_is_due = false;
    int64_t first_kernel_ns = INT64_MAX;
  };
  struct Graph {
    const void* handle = nullptr;
    bool has_run = false;
    /// The first is the one that ran last.
    std::deque<Replay> replays;
  };

  Graph* find(const void* handle);
  Span span_of(uint32_t correlation) const;
  /// False if only later records can tell which launch it is.
  bool advance(Graph& graph, int64_t time_ns, int64_t delivered_ns, bool complete);
  void drop_first(Graph& graph);

  std::map<uint32_t, Graph> graphs_;
  std::unordered_map<const void*, uint32_t> by_handle_;
  size_t launches_ = 0;
  std::unordered_map<cupti::Stream, uint32_t> last_on_stream_;
  std::unordered_map<uint32_t, Span> spans_;
  std::vector<cupti::Activity> held_;
};

}  // namespace gpuprofile::capture
