// Everything in the logs that has a place in time, sorted into the lanes of a timeline.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "analysis/timeline/steps.h"
#include "analysis/unfinished_work.h"
#include "html/census.h"
#include "html/details.h"
#include "model/by_name.h"
#include "model/catalog.h"
#include "model/spill/spilling_sorter.h"
#include "record/histogram.h"
#include "text/units.h"

namespace gpuprofile::tool::html {

/// A thread's lanes and then a GPU's, each from the top down.
WORD_ENUM(LaneKind, ranges, python, calls, launches, steps, idle, stream, collectives, summarised,
          migrations, counter)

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
  /// The start of the span that was added last.
  OptionalInt latest_ns;
  /// A launch in it never ended, so it lasts past `last_ns`, as long as its process.
  bool is_stuck = false;
  /// Of launch calls: how many went to each device.
  std::map<int64_t, int64_t> fed;
  /// Of a counter: the times between its readings.
  Histogram spacings;
};

struct Span {
  /// The length of what never ended, which sorts it before those that start with it.
  static constexpr int64_t unended = INT64_MAX;
  /// The length of one origin's share of a gap, which so comes before that gap.
  static constexpr int64_t share_of_gap = INT64_MAX - 1;
  static constexpr int64_t no_other = INT64_MIN;

  int64_t start_ns = 0;
  int64_t length_ns = 0;
  /// A counter's reading, the busy time of a step or of summarised work, or a share of a gap.
  double value = 0;
  /// For work, when its launch call began, and for that call, when the work began. The number of a
  /// step or of a collective, and a gap's Cause.
  int64_t other = no_other;
  uint32_t lane = 0;
  Look look;

  int64_t end_ns() const { return start_ns + length_ns; }
  bool operator<(const Span& next) const {
    return std::tie(start_ns, next.length_ns) < std::tie(next.start_ns, length_ns);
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
  static constexpr size_t max_label_bytes = 500;
  static constexpr size_t max_details = 100'000;

  void add(const Ids& ids, const Record& record);
  // These are known only after the last record.
  void add(const Gap& gap, const Names& names);
  void add(ProcessId process, const Steps& steps);
  void add(ProcessId process, const Stuck& stuck, const Origins& origins);

  const std::vector<Lane>& lanes() const { return lanes_; }
  const Name& label(NameId id) const { return labels_[id]; }
  const Detail& detail(uint32_t number) const { return details_[number]; }
  const Census& census() const { return census_; }
  const std::string& counter_name(int64_t number) const { return counter_names_.at(number); }
  /// Null if the logs do not define it.
  const Counter* counter(std::string_view name) const;
  /// Calls `take` with each span, by its start, and leaves none.
  void drain(auto&& take) { spans_.drain(take); }

 private:
  void add_work(const Ids& ids, const Operation& work, Detail detail);
  void add_launch_call(ProcessId process, const auto& work, int64_t start_ns, Look look);
  void add_call(const Ids& ids, const Call& call);
  void add_range(ProcessId process, const Range& range);
  void add_collective(ProcessId process, const Collective& collective);
  void add_interval(ProcessId process, const Interval& interval);
  void add_reading(ProcessId process, int64_t device, std::string_view name, const Span& reading);
  void add_health(ProcessId process, const Health& health);
  void place(LaneKey key, Span span);
  uint32_t lane_of(LaneKey key);
  NameId label_of(std::string_view text) { return labels_.intern(text).id; }
  std::optional<NameId> label_if_any(std::string_view text);
  Look look_of(std::string_view text, const Detail& detail, OriginId origin = Origins::none);

  SpillingSorter<Span> spans_;
  Census census_;
  std::vector<Lane> lanes_;
  std::map<LaneKey, uint32_t> lane_numbers_;
  /// By a key with no id.
  std::map<LaneKey, size_t> lanes_alike_;
  Names labels_;
  Numbered<Detail> details_{max_details};
  /// In the order in which they were met.
  std::vector<std::string> counter_names_;
  ByName<Counter> counters_;
};

}  // namespace gpuprofile::tool::html
