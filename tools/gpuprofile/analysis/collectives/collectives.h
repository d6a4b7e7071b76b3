// The ranks' calls to NCCL, matched with one another: how long each waited, and how fast it went.
#pragma once

#include <set>

#include "analysis/cluster/runs.h"
#include "analysis/collectives/hangs.h"
#include "model/spill/spilling_sorter.h"

namespace gpuprofile::tool {

/// Calls of one operation and size, in groups of one size. Summed over the ranks.
struct CollectiveRow {
  CollectiveOp op{};
  OptionalInt ranks;
  /// Of the whole array.
  OptionalInt bytes;
  Total count = 0;
  Total total_ns = 0;
  /// Of `count`: those of which every member's time is known. The next three are of these.
  Total matched = 0;
  Total matched_ns = 0;
  Total wait_ns = 0;
  Total transfer_ns = 0;
  bool estimated = false;

  /// As nccl-tests defines it.
  std::optional<double> bus_bytes_per_second() const;
};

/// How much later a collective ended by one host's clock than by another's, several times over.
struct ClockLink {
  std::string_view from;
  std::string_view to;
  /// The ends of a message are less close than those of an all-reduce.
  bool by_messages = false;
  auto operator<=>(const ClockLink&) const = default;
};

class Collectives {
 public:
  /// Further sizes share a row.
  static constexpr size_t max_rows = 10'000;

  struct OfRun {
    /// The first in each communicator.
    std::vector<Mismatch> mismatches;
    std::map<ClockLink, std::vector<Total>> clock_links;
  };

  void add(ProcessId process, const Collective& line);
  void add(ProcessId process, const CollectiveTotal& line);
  void add(ProcessId process, const WindowEdge& /*edge*/) { missed_replays_.insert(process); }
  void add(ProcessId process, const Note& note);
  /// Once, after the last record.
  void match(const Processes& processes, const Standings& standings);

  /// By their time.
  const std::vector<CollectiveRow>& rows() const { return rows_; }
  const OfRun& of(const Run& run) const;
  /// Of the sum of its waits in collectives, from how much they vary. Empty if none was matched.
  std::optional<double> wait_variance_of(ProcessId process) const;
  /// How many kernels the lines account for.
  Total launches() const { return (launch_parts_ + (parts_per_launch / 2)) / parts_per_launch; }
  /// Whether the process lost some of NCCL's calls, so that its numbers are not the others'.
  bool miscounts(ProcessId process) const { return missed_calls_.contains(process); }

 private:
  static constexpr int64_t parts_per_launch = 1'000'000'000;

  /// A line, in little room. What is not known is negative.
  struct Call {
    Meeting meeting;
    ProcessId process{};
    CollectiveOp op{};
    bool continued = false;
    bool per_member = false;
    bool has_start = false;
    int64_t start_ns = 0;
    int64_t gpu_ns = 0;
    int64_t bytes = 0;
    /// Of `parts_per_launch`.
    int64_t share = 0;
    auto operator<=>(const Call&) const = default;
  };
  struct Summarised {
    Total count = 0;
    Total timed = 0;
    Total total_ns = 0;
  };
  using SummaryKey = std::tuple<ProcessId, CommunicatorId, CollectiveOp, OptionalInt, bool>;
  class Matcher;

  SpillingSorter<Call> calls_{size_t{4} << 20};
  std::map<SummaryKey, Summarised> summarised_;
  std::set<ProcessId> missed_replays_;
  std::set<ProcessId> missed_calls_;
  Total launch_parts_ = 0;

  std::vector<CollectiveRow> rows_;
  /// By the run's first member.
  std::map<ProcessId, OfRun> runs_;
  OfRun nothing_;
  std::map<ProcessId, double> wait_variances_;
};

}  // namespace gpuprofile::tool
