// What each process ran, kept small enough for ten thousand of them.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/cluster/overlap.h"
#include "model/processes.h"
#include "names/roles.h"
#include "record/records.h"

namespace gpuprofile::tool {

struct KernelKind {
  /// Its symbol, or its name in a log that has none.
  std::string key;
  std::string name;
  Role role = Role::compute;
};

/// The timed launches of one kernel in one process.
struct KernelUse {
  const KernelKind* kind = nullptr;
  int64_t count = 0;
  int64_t total_ns = 0;
  /// The largest grid, in blocks. 0 if the log does not say.
  float max_blocks = 0;
  /// The sum of the squares of the times. Exact, so that the order of the lines cannot matter.
  __uint128_t squares = 0;

  double mean_ns() const { return ratio(total_ns, count); }
  /// Of one launch's time, in ns².
  double variance() const;
};

/// The end of one collective that all ranks leave together.
struct Meeting {
  /// The order of launch, which is the same on all ranks.
  OptionalInt id;
  OptionalInt node;
  int64_t end_ns = 0;
  std::string_view name;
  auto operator<=>(const Meeting&) const = default;
};

struct LastOperation {
  OptionalInt end_ns;
  std::string name;
  /// The innermost NVTX range at its launch.
  std::string range;
};

struct Work {
  /// In the order of their keys.
  std::vector<KernelUse> kernels;
  int64_t launches = 0;
  Total kernel_ns = 0;
  /// Those on which it had a context or ran anything.
  std::set<int64_t> devices;
  /// The first few.
  std::set<Meeting> meetings;
  LastOperation last;

  /// The sums of `summary` lines, which do not say what ran at the same time.
  Total summarised_compute_ns = 0;
  Total summarised_communication_ns = 0;
  bool summarised = false;
  /// The end of its last `summary` or `interval` line.
  OptionalInt summarised_until_ns;
  /// Sampling left some of its work untraced.
  bool estimated = false;
};

class RankWork {
 public:
  static constexpr size_t max_meetings = 32;

  void add(ProcessId process, const Kernel& launch);
  /// A copy, memset or whole graph.
  void add(ProcessId process, const Operation& operation);
  void add(ProcessId process, const Recent& launch);
  void add(ProcessId process, const Unfinished& launch);
  void add(ProcessId process, const Summary& summary);
  void add(ProcessId process, const Interval& interval);
  void add(ProcessId process, const Context& context);
  void finish();

  const Work& of(ProcessId process) const;
  Coverage coverage_of(ProcessId process) const { return overlap_.of(process); }
  bool estimated() const;

 private:
  Work& work_of(ProcessId process);
  KernelUse& use_of(ProcessId process, std::string_view symbol, std::string_view name);
  void place(ProcessId process, const Operation& operation, Role role);

  std::deque<KernelKind> kinds_;
  /// By key, a kind's place in `kinds_`.
  std::unordered_map<std::string_view, uint32_t> kind_numbers_;
  /// By process and kind's number, a place in that process's `kernels`.
  std::unordered_map<uint64_t, uint32_t> use_numbers_;
  std::vector<Work> processes_;
  Overlap overlap_;
  Work nothing_;
};

}  // namespace gpuprofile::tool
