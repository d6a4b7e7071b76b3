// Every analysis, fed in one pass over the records.
#pragma once

#include <string_view>
#include <tuple>

#include "analysis/busy_time.h"
#include "analysis/cluster/rank_work.h"
#include "analysis/copy_habits.h"
#include "analysis/copy_totals.h"
#include "analysis/counters/sample_totals.h"
#include "analysis/failed_launches.h"
#include "analysis/gpu_health.h"
#include "analysis/graph_totals.h"
#include "analysis/kernel_totals.h"
#include "analysis/launch_shapes.h"
#include "analysis/memory_use.h"
#include "analysis/migrations.h"
#include "analysis/timeline/timeline.h"
#include "analysis/unfinished_work.h"
#include "analysis/warnings.h"
#include "model/processes.h"
#include "record/records.h"
#include "symbols/launch_sites.h"

namespace gpuprofile::tool {

/// An analysis is a class with `add(ProcessId, const R&)` for each type of record that it wants,
/// and `finish()` if it has work to do after the last. Its result must not depend on the order of
/// the records, nor its memory on their number.
class Profile {
 public:
  void add(std::string_view proc, const Record& record);
  /// Once, after the last record and before any result is read.
  void finish();

  template <class Analysis>
  const Analysis& get() const {
    return std::get<Analysis>(analyses_);
  }

 private:
  using Analyses = std::tuple<  //
      Processes,                //
      BusyTime,                 //
      KernelTotals,             //
      CopyTotals,               //
      Timeline,                 //
      CopyHabits,               //
      LaunchShapes,             //
      FailedLaunches,           //
      MemoryUse,                //
      Migrations,               //
      GpuHealth,                //
      LaunchSites,              //
      SampleTotals,             //
      GraphTotals,              //
      UnfinishedWork,           //
      RankWork,                 //
      Warnings>;

  Analyses analyses_;
};

}  // namespace gpuprofile::tool
