// The ranges that were open when each node of a graph was made.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "capture/launch.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class CapturedRanges {
 public:
  /// Beyond this many nodes, the oldest are forgotten.
  static constexpr size_t max_nodes = 1U << 19U;

  using Ranges = std::shared_ptr<const OpenRanges>;

  void node_created(uint64_t node, Ranges open) { set(node, 0, std::move(open)); }
  void node_copied(uint64_t node, uint64_t original) { set(node, 0, at(original, INT64_MAX)); }
  /// Launches from this time on have the ranges of the source's nodes. As CUDA demands, the two
  /// graphs' nodes were added in the same order, and so they have the same numbers within each.
  void graph_updated(const cupti::GraphUpdated& update, int64_t time_ns);

  /// Those open at the graph's launch, then those of the node's capture that are not among them.
  Ranges at_replay(uint64_t node, const Origin& launch);

 private:
  /// A node, and the time from which its ranges hold.
  using Key = std::pair<uint64_t, int64_t>;

  Ranges at(uint64_t node, int64_t time_ns) const;
  void set(uint64_t node, int64_t since_ns, Ranges ranges);

  std::map<Key, Ranges> by_node_;
  std::deque<Key> oldest_first_;

  /// Neighbouring nodes usually have the same.
  struct {
    Ranges at_launch;
    Ranges at_capture;
    Ranges joined;
  } last_;
};

}  // namespace gpuprofile::capture
