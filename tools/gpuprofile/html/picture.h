// What the timeline and the heat map show: the tracks on one clock, thinned to a bounded size.
#pragma once

#include <optional>
#include <vector>

#include "html/activity.h"
#include "html/thinning.h"
#include "html/tracks.h"
#include "report/report.h"

namespace gpuprofile::tool::html {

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
  Activity busy;
  /// Without the kernels that communicate, whose time is mostly waiting for other ranks.
  Activity computing;
};

struct LanePicture {
  LaneKey key;
  /// A counter has a curve, and any other lane has marks. Neither, if its process is not drawn.
  std::optional<MarkRows> marks;
  std::optional<Curve> curve;
};

struct Picture {
  static constexpr size_t max_processes = 2048;
  static constexpr size_t max_processes_with_lanes = 16;
  static constexpr int64_t max_marks = 150'000;
  static constexpr int64_t max_points = 40'000;
  static constexpr size_t max_cells = 60'000;

  Columns columns;
  /// By ProcessId.
  std::vector<ProcessPicture> processes;
  /// The first `max_processes` that are active, by run and rank.
  std::vector<ProcessId> order;
  int64_t active_processes = 0;
  /// As the tracks number them.
  std::vector<LanePicture> lanes;
};

/// Uses the tracks' spans up.
Picture picture_of(const Report& report, Tracks& tracks);

}  // namespace gpuprofile::tool::html
