// Everything in the logs that has a place in time, sorted into the lanes of a timeline.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "analysis/unfinished_work.h"
#include "model/by_name.h"
#include "model/names.h"
#include "model/processes.h"
#include "model/spill/spilling_sorter.h"
#include "record/records.h"
#include "text/units.h"

namespace gpuprofile::tool::html {

enum class LaneKind : uint8_t { ranges, calls, launches, stream, summarised, migrations, counter };
/// From the top of a process's lanes to the bottom.
constexpr auto words_of(LaneKind /*any*/) {
  using enum LaneKind;
  return std::to_array<EnumWord<LaneKind>>({{ranges, "ranges"},
                                            {calls, "calls"},
                                            {launches, "launches"},
                                            {stream, "stream"},
                                            {summarised, "summarised"},
                                            {migrations, "migrations"},
                                            {counter, "counter"}});
}

struct LaneKey {
  /// Stands for the streams or threads that came after `Tracks::max_lanes` others.
  static constexpr int64_t others = INT64_MAX;
  static constexpr int64_t unknown = -1;

  ProcessId process{};
  /// Empty on the host.
  OptionalInt device;
  LaneKind kind = LaneKind::stream;
  /// A stream, a thread, or the number of a counter.
  int64_t id = unknown;

  auto operator<=>(const LaneKey&) const = default;
};

struct Lane {
  LaneKey key;
  int64_t spans = 0;
  int64_t first_ns = INT64_MAX;
  int64_t last_ns = INT64_MIN;
  /// A launch in it never ended, so it lasts past `last_ns`, as long as its process.
  bool is_stuck = false;
};

struct Span {
  /// The length of what never ended, which sorts it before those that start with it.
  static constexpr int64_t unended = INT64_MAX;

  int64_t start_ns = 0;
  int64_t length_ns = 0;
  /// A counter's reading, or the busy time of summarised work.
  double value = 0;
  uint32_t lane = 0;
  NameId label{};

  int64_t end_ns() const { return start_ns + length_ns; }
  bool operator<(const Span& other) const {
    return std::tie(start_ns, other.length_ns) < std::tie(other.start_ns, length_ns);
  }
};

/// A log may hold any number. Within these bounds, sums and differences of times fit an int64_t.
int64_t bounded_time(Total ns);
int64_t bounded_length(Total ns);

class Tracks {
 public:
  /// Of one kind, on one device or host of one process.
  static constexpr size_t max_lanes = 32;
  /// Past this many labels, a range with a new name is drawn without it.
  static constexpr size_t max_labels = 50'000;
  static constexpr size_t max_label_bytes = 256;

  void add(ProcessId process, const Record& record);
  /// After the last record, since only then is it known what never ended.
  void add(ProcessId process, const Stuck& stuck);

  const std::vector<Lane>& lanes() const { return lanes_; }
  const Name& label(NameId id) const { return labels_[id]; }
  const std::string& counter_name(int64_t number) const { return counter_names_.at(number); }
  /// Null if the logs do not define it.
  const Counter* counter(std::string_view name) const;
  /// Calls `take` with each span, by its start, and leaves none.
  void drain(auto&& take) { spans_.drain(take); }

 private:
  void add_work(ProcessId process, const Operation& work, std::string_view symbol = {});
  void add_range(ProcessId process, const Range& range);
  void add_sample(ProcessId process, const Sample& sample);
  void add_health(ProcessId process, const Health& health);
  void place(LaneKey key, Span span);
  uint32_t lane_of(LaneKey key);
  NameId label_of(std::string_view text) { return labels_.intern(text).id; }
  LaneKey counter_lane(ProcessId process, int64_t device, std::string_view name);

  SpillingSorter<Span> spans_;
  std::vector<Lane> lanes_;
  std::map<LaneKey, uint32_t> lane_numbers_;
  /// By a key with no id.
  std::map<LaneKey, size_t> lanes_alike_;
  Names labels_;
  /// In the order in which they were met.
  std::vector<std::string> counter_names_;
  ByName<Counter> counters_;
};

}  // namespace gpuprofile::tool::html
