// What each process ran, kept small enough for ten thousand of them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/catalog.h"
#include "model/estimate_error.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// The timed launches of one kernel in one process.
struct KernelUse {
  const Name* kernel = nullptr;
  int64_t count = 0;
  int64_t total_ns = 0;
  /// The largest grid, in blocks. 0 if the log does not say.
  float max_blocks = 0;
  /// The sum of the squares of the times. Exact, so that the order of the lines cannot matter.
  __uint128_t squares = 0;

  void add(const KernelUse& more);
  /// The same in every process, and in every report.
  auto sort_key() const {
    return std::tie(kernel->symbol.empty() ? kernel->text : kernel->symbol, kernel->text);
  }
  double mean_ns() const { return ratio(total_ns, count); }
  /// Of one launch's time, in ns².
  double variance() const;
};

/// When one collective ended on one rank. It is of a kind that all ranks leave together.
struct CollectiveEnd {
  /// The order of launch, which is the same on all ranks.
  OptionalInt id;
  OptionalInt node;
  int64_t end_ns = 0;
  std::string_view name;
  auto operator<=>(const CollectiveEnd&) const = default;
};

struct LastOperation {
  OptionalInt end_ns;
  std::string_view name;
  /// The innermost NVTX range at its launch.
  std::string range;
};

struct Work {
  /// By `sort_key`. It is made of `uses` after the last record.
  std::vector<KernelUse> kernels;
  NameMap<KernelUse> uses;
  int64_t launches = 0;
  Total kernel_ns = 0;
  /// Those on which it had a context or ran anything.
  std::set<int64_t> devices;
  /// The first few, from which the offsets between hosts' clocks are found.
  std::set<CollectiveEnd> collective_ends;
  LastOperation last;
  /// Longest first.
  std::array<int64_t, 2> longest_communications_ns{};
  /// Of its calls to NCCL, where the log has those.
  Total messages = 0;
  Total collectives = 0;

  /// The sums of `summary` lines, which do not say what ran at the same time.
  Total summarised_compute_ns = 0;
  Total summarised_communication_ns = 0;
  bool summarised = false;
  /// The end of its last `summary` or `interval` line.
  OptionalInt summarised_until_ns;
  /// Only a sample of its launches was timed.
  bool estimated = false;
  EstimateError kernel_error;
  EstimateError busy_error;
  /// For how much longer it waited for its GPUs than the estimates explain.
  Total unknown_ns = 0;

  /// It sends point to point, as the stages of a pipeline do.
  bool is_stage() const;
};

class RankWork {
 public:
  static constexpr size_t max_collective_ends = 32;

  void add(const Ids& ids, const Kernel& launch);
  /// A copy, memset or whole graph, or what a kernel has in common with those.
  void add(const Ids& ids, const Operation& operation);
  void add(const Ids& ids, const Recent& launch);
  void add(const Ids& ids, const Unfinished& launch);
  void add(const Ids& ids, const Summary& summary);
  void add(ProcessId process, const Interval& interval);
  void add(ProcessId process, const Context& context);
  void add(ProcessId process, const Collective& line) { count(process, line.op, 1); }
  void add(ProcessId process, const CollectiveTotal& line) { count(process, line.op, line.count); }
  void merge(const RankWork& other);
  void finish();

  const Work& of(ProcessId process) const;
  bool estimated() const;
  EstimateError busy_error() const;

 private:
  Work& work_of(ProcessId process);
  void count(ProcessId process, CollectiveOp op, int64_t calls);

  std::vector<Work> processes_;
  Work nothing_;
};

}  // namespace gpuprofile::tool
