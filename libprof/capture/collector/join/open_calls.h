// The launch calls whose work CUPTI has yet to report.
#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "base/clock.h"
#include "capture/launch.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class OpenCalls {
 public:
  /// Beyond this many, a launch is logged without its host side.
  static constexpr size_t max_calls = 1U << 19U;

  using Missing = std::function<void(const Request&)>;

  void add(uint32_t correlation, Origin origin);
  /// Null for a call that we did not see.
  Origin* find(uint32_t correlation);
  void remove(uint32_t correlation) { calls_.erase(correlation); }

  /// Whether a launch whose work is wanted has yet to return.
  bool is_launching() const;
  bool overflowed() const { return overflowed_; }

  /// Whether each launch of the graph at this handle must have a record: it is known to hold a
  /// kernel, or an earlier one had a record.
  bool yields_records(const void* graph) const { return yielding_.contains(graph); }
  /// The handle has gone to a new graph.
  void add_graph(const void* graph, bool holds_kernel);

  /// Says that a record of this call has been dealt with.
  void matched(uint32_t correlation);

  /// Forgets the calls that will have no more records. Call it after each flush. CUPTI has nothing
  /// left of the calls that returned before `settled_ns`. `missing` gets each one that is
  /// forgotten without the record that it was owed.
  void sweep(int64_t now_ns, int64_t settled_ns, const Missing& missing);
  /// At the end, when no record can be late.
  void give_up(int64_t settled_ns, const Missing& missing) const;

 private:
  struct Entry {
    Origin origin;
    /// When a sweep first saw that it was probably over.
    int64_t over_since_ns = 0;
    /// A graph's launch that has ended for certain, as a later launch of that graph has run.
    bool replayed = false;

    Duration grace() const;
  };

  void note_replay(uint32_t correlation, const Origin& launch);

  std::unordered_map<uint32_t, Entry> calls_;
  /// For each thread, when it made the latest call that has had a record. CUPTI delivers in a
  /// thread's order, so its earlier calls have had all of theirs.
  std::unordered_map<int64_t, int64_t> delivered_through_ns_;
  /// For each graph, the latest of its launches to have had a record.
  std::unordered_map<const void*, uint32_t> latest_replay_;
  std::unordered_set<const void*> yielding_;
  bool overflowed_ = false;
};

}  // namespace gpuprofile::capture
