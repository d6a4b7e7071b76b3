// The launches that `unfinished` lines name, less those that ended after all.
#pragma once

#include <compare>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/catalog.h"
#include "model/spill/spilling_sorter.h"
#include "record/records.h"

namespace gpuprofile::tool {

struct Stuck {
  /// The gravest of those that its lines give.
  UnfinishedReason reason{};
  std::string name;
  Role role{};
  OptionalInt id;
  OptionalInt launch_ns;
  OptionalInt cpu_ns;
  OptionalInt thread;
  OptionalInt device;
  OptionalInt stream;
  OptionalInt graph;
  OptionalInt node;
  /// The innermost NVTX range at its launch.
  std::string range;
  bool behind_untraced = false;
  OriginId origin = Origins::none;
};

Stuck stuck_of(const Unfinished& line);

class UnfinishedWork {
 public:
  void add(const Ids& ids, const Unfinished& line);
  void add(const Ids& ids, const Recent& line);
  /// A kernel, copy, memset or whole graph.
  void add(const Ids& ids, const Operation& line);
  void merge(UnfinishedWork other);
  void finish();

  /// In the order of their launch.
  std::span<const Stuck> of(ProcessId process) const;

 private:
  struct Launch {
    ProcessId process;
    /// One more than the node's number, or 0 outside a graph.
    uint32_t node;
    int64_t id;
    auto operator<=>(const Launch&) const = default;
  };
  /// Launches whose ids follow one another, as most do, from `first` on.
  struct Ended {
    Launch first{};
    int64_t count = 0;
  };
  using Stream = std::tuple<ProcessId, OptionalInt, OptionalInt>;

  static Launch launch_of(ProcessId process, const Operation& line);

  std::multimap<Launch, Stuck> named_;
  /// All of them, since the line that one cancels may come later.
  SpillingSorter<Ended, AnyOrder> ended_{size_t{256} << 10};
  /// Not yet in `ended_`.
  Ended latest_;
  /// The id of the last launch in each stream that a `recent` line shows to have run.
  std::map<Stream, int64_t> reached_;
  std::map<ProcessId, std::vector<Stuck>> left_;
};

}  // namespace gpuprofile::tool
