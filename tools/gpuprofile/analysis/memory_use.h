// The memory that each process had allocated, over time.
#pragma once

#include <array>
#include <compare>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "analysis/timeline/timeline.h"
#include "model/catalog.h"
#include "model/spill/spilling_sorter.h"
#include "text/units.h"

namespace gpuprofile::tool {

inline constexpr std::array memory_kinds{Memory::device, Memory::managed, Memory::pinned};

inline bool is_out_of_memory(std::string_view error) { return error.ends_with("OUT_OF_MEMORY"); }

struct Allocation {
  int64_t bytes = 0;
  int64_t time_ns = 0;
  int64_t address = 0;
  RangeId range = RangeTree::root;
  OriginId origin = Origins::none;
  auto operator<=>(const Allocation&) const = default;
};

struct Held {
  Total bytes = 0;
  int64_t allocations = 0;
};

/// What was allocated at one moment.
struct MemoryInUse {
  static constexpr size_t max_listed = 10;

  int64_t time_ns = 0;
  Total bytes = 0;
  int64_t allocations = 0;
  std::vector<Allocation> largest;
  std::vector<std::pair<OriginId, Held>> by_origin;
};

/// Memory that kept growing all through a process's steady loop.
struct Growth {
  int64_t steps = 0;
  /// Over those steps, and in use after them.
  Total bytes = 0;
  Total final_bytes = 0;
  /// What was allocated in those steps and outlasted them, of the size that adds up to the most.
  Allocation block;
  int64_t blocks = 0;
  OriginTimes origins;
};

/// One kind of memory, of one process on one device. Pinned memory is on no device.
struct MemoryPool {
  static constexpr size_t slices = 24;

  Memory kind{};
  OptionalInt device;
  /// Some calls were not logged. The peak and the counts are then the least that they can have
  /// been, and the other amounts say nothing.
  bool partial = false;
  int64_t allocations = 0;
  int64_t frees = 0;
  MemoryInUse peak;
  Total final_bytes = 0;
  /// The most in use in each equal slice of the time from `from_ns` to `to_ns`.
  std::array<Total, slices> history{};
  int64_t from_ns = 0;
  int64_t to_ns = 0;

  /// Without the probes, by which a program learns whether it can have a feature.
  int64_t failures = 0;
  /// After a failure, it did not get as much by asking again.
  bool went_without = false;
  /// The last failure of that kind, or else the last of all.
  Allocation failed;
  std::string error;
  MemoryInUse at_failure;
  std::optional<Growth> growth;
};

class MemoryUse {
 public:
  void add(const Ids& ids, const Call& call);
  void add(ProcessId process, const Note& note);
  void add(ProcessId process, const WindowEdge& edge);
  void add(ProcessId process, const Summary& /*summary*/) { partial_.insert(process); }
  void mark_partial(ProcessId process) { partial_.insert(process); }
  /// Once, after the last record.
  void walk(const Processes& processes, const Timeline& timeline);

  /// By kind and device.
  std::span<const MemoryPool> of(ProcessId process) const;
  const RangeTree& ranges() const { return ranges_; }

 private:
  /// The numbers order the changes of one instant. After `unseen` calls anything may be gone.
  enum class Action : uint8_t {
    unseen = 0,
    reset = 1,
    free = 2,
    allocate = 3,
    resize_for_graphs = 4
  };
  struct Change {
    ProcessId process;
    int64_t time_ns;
    Action action;
    int64_t address = 0;
    int64_t bytes = 0;
    uint8_t kind = 0;
    int32_t device = 0;
    bool outlives_context = false;
    RangeId range = RangeTree::root;
    OriginId origin = Origins::none;
    std::optional<NameId> error;
    auto operator<=>(const Change&) const = default;
  };
  class Walk;

  SpillingSorter<Change> changes_{size_t{4} << 20};
  RangeTree ranges_;
  Names errors_;
  std::set<ProcessId> partial_;
  std::map<ProcessId, std::vector<MemoryPool>> pools_;
};

}  // namespace gpuprofile::tool
