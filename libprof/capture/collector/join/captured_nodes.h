// The stack, the open ranges and the calls to NCCL with which each node of a graph was made.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>

#include "capture/launch.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class CapturedNodes {
 public:
  /// Beyond this many nodes, the oldest are forgotten.
  static constexpr size_t max_nodes = 1U << 19U;

  using Ranges = std::shared_ptr<const OpenRanges>;

  struct Capture {
    Ranges ranges;
    std::shared_ptr<const Stack> stack;
    std::shared_ptr<const CollectiveCalls> collectives;

    bool operator==(const Capture& other) const {
      return stack == other.stack && collectives == other.collectives &&
             (ranges && other.ranges ? ranges->names == other.ranges->names
                                     : ranges == other.ranges);
    }
  };

  void node_created(uint64_t node, Capture capture) { set(node, 0, std::move(capture)); }
  void node_copied(uint64_t node, uint64_t original) { set(node, 0, at(original, INT64_MAX)); }
  /// Launches from this time on have the captures of the source's nodes. As CUDA demands, the two
  /// graphs' nodes were added in the same order, and so they have the same numbers within each.
  void graph_updated(const cupti::GraphUpdated& update, int64_t time_ns) {
    const auto node_of = [](uint64_t graph, uint32_t place) { return (graph << 32U) | place; };
    // Those that have one on either side.
    std::vector<uint32_t> places;
    for (const uint32_t graph : {update.graph, update.source}) {
      for (auto entry = by_node_.lower_bound({node_of(graph, 0), 0});
           entry != by_node_.end() && cupti::graph_of(entry->first.first) == graph;
           entry = by_node_.upper_bound({entry->first.first, INT64_MAX})) {
        places.push_back(static_cast<uint32_t>(entry->first.first));
      }
    }

    for (const uint32_t place : places)
      set(node_of(update.graph, place), time_ns, at(node_of(update.source, place), INT64_MAX));
  }

  /// Turns the origin of a graph's launch into that of one of its nodes.
  void add_to(Origin& launch, uint64_t node) {
    const Capture capture = at(node, launch.enter_ns);
    if (capture.stack) launch.stack = capture.stack;
    launch.collectives = capture.collectives;
    launch.ranges = join(launch.ranges, capture.ranges);
  }

 private:
  /// Those open at the graph's launch, then those of the node's capture that are not among them.
  Ranges join(const Ranges& at_launch, const Ranges& at_capture) {
    if (!at_capture) return at_launch;
    if (!at_launch) return at_capture;
    if (last_.at_launch == at_launch && last_.at_capture == at_capture) return last_.joined;

    auto joined = std::make_shared<OpenRanges>(*at_launch);
    const auto shared =
        std::ranges::mismatch(at_capture->names, at_launch->names).in1 - at_capture->names.begin();
    joined->owners.insert(joined->owners.end(), at_capture->owners.begin() + shared,
                          at_capture->owners.end());
    joined->names.insert(joined->names.end(), at_capture->names.begin() + shared,
                         at_capture->names.end());
    last_ = {at_launch, at_capture, joined};
    return joined;
  }

  /// A node, and the time from which its capture holds.
  using Key = std::pair<uint64_t, int64_t>;

  Capture at(uint64_t node, int64_t time_ns) const {
    const auto after = by_node_.upper_bound({node, time_ns});
    if (after == by_node_.begin() || std::prev(after)->first.first != node) return {};
    return std::prev(after)->second;
  }

  void set(uint64_t node, int64_t since_ns, Capture capture) {
    if (at(node, since_ns) == capture) return;
    const Key key{node, since_ns};
    if (by_node_.insert_or_assign(key, std::move(capture)).second) oldest_first_.push_back(key);
    if (oldest_first_.size() <= max_nodes) return;
    by_node_.erase(oldest_first_.front());
    oldest_first_.pop_front();
  }

  std::map<Key, Capture> by_node_;
  std::deque<Key> oldest_first_;

  /// Neighbouring nodes usually have the same.
  struct {
    Ranges at_launch;
    Ranges at_capture;
    Ranges joined;
  } last_;
};

}  // namespace gpuprofile::capture
