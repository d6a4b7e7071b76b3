// What the timeline and the map of ranks show: the tracks on one clock, thinned to a bounded size.
#pragma once

#include <optional>
#include <vector>

#include "html/activity.h"
#include "html/thinning.h"
#include "html/tracks.h"
#include "report/report.h"

namespace gpuprofile::tool::html {

/// On the run's clock, with both of its ends.
struct Window {
  int64_t from_ns = 0;
  int64_t to_ns = 0;
};

struct ProcessPicture {
  const ProcessSummary* summary = nullptr;
  /// What to add to its times. The hosts of a run share a clock, and each run starts at 0.
  int64_t shift_ns = 0;
  /// On its own clock: where what never ended is drawn to.
  int64_t last_ns = INT64_MIN;
  /// Counts the runs in which anything happened from 0.
  int64_t run = 0;
  /// False for one that only started CUDA, as a launcher may.
  bool is_active = false;
  bool has_lanes = false;
  bool has_summaries = false;
  /// On the run's clock: from when a launch of its own never ended. A collective comes first,
  /// since other work may only be queued behind that.
  OptionalInt stuck_ns;
  bool is_stuck_in_collective = false;
  /// In the columns of the whole run.
  Activity overall;
  // In those of the map.
  Activity busy;
  /// Without the kernels that communicate, whose time is mostly waiting for other ranks.
  Activity computing;
};

struct LanePicture {
  LaneKey key;
  /// A counter has a curve, and any other lane has marks. Neither, if its process is not drawn.
  std::optional<MarkRows> marks;
  std::optional<Curve> curve;
  /// Those of the gap that comes next.
  std::vector<GapShare> shares;
};

/// The lines of code that a gap is blamed on, each with its thousandths.
using Blame = std::vector<std::pair<CodeLine, int64_t>>;

struct Picture {
  static constexpr size_t max_processes = 2048;
  static constexpr size_t max_processes_with_lanes = 16;
  static constexpr int64_t max_marks = 180'000;
  /// Of those.
  static constexpr int64_t max_spared_marks = 130'000;
  static constexpr int64_t max_points = 30'000;
  static constexpr size_t max_cells = 60'000;
  static constexpr size_t max_blames = 10'000;

  Columns columns;
  /// The map leaves out the start-up, in which the loop would be too small to read.
  Columns map_columns;
  /// By ProcessId.
  std::vector<ProcessPicture> processes;
  /// Those with lanes, and the first others that are active, by run and rank.
  std::vector<ProcessId> order;
  int64_t active_processes = 0;
  /// As the tracks number them.
  std::vector<LanePicture> lanes;
  /// Empty if nothing had to be thinned.
  std::vector<Window> spared;
  Numbered<Blame> blames{max_blames};

  Window window_of(const Instance& instance) const;
};

/// Uses the tracks' spans up.
Picture picture_of(const Report& report, Tracks& tracks);

}  // namespace gpuprofile::tool::html
