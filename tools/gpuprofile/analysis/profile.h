// Every analysis, fed in one pass over the records.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/busy_time.h"
#include "analysis/cluster/rank_work.h"
#include "analysis/collectives/collectives.h"
#include "analysis/copy_habits.h"
#include "analysis/copy_totals.h"
#include "analysis/counters/sample_totals.h"
#include "analysis/failed_launches.h"
#include "analysis/gpu_health.h"
#include "analysis/graph_totals.h"
#include "analysis/kernel_totals.h"
#include "analysis/launch_shapes.h"
#include "analysis/lines/operator_ranges.h"
#include "analysis/lines/thread_stacks.h"
#include "analysis/lines/work_by_origin.h"
#include "analysis/memory_use.h"
#include "analysis/migrations.h"
#include "analysis/source/source_samples.h"
#include "analysis/timeline/timeline.h"
#include "analysis/typical_work.h"
#include "analysis/unfinished_work.h"
#include "analysis/warnings.h"
#include "model/catalog.h"
#include "model/pipeline.h"
#include "symbols/places.h"

namespace gpuprofile::tool {

/// An analysis is a class with:
/// - `add(Ids, const R&)`, or `add(ProcessId, const R&)`, for each type of record that it wants;
/// - `merge(other)` if it wants GpuWork. Each worker thread adds such records, unless they have
///   counters, to an instance of its own. All other records reach the main instance, in order;
/// - `finish()` if it has work to do after the last record.
///
/// Its result must not depend on the order of the records, nor on which instance got which, and
/// its memory must not grow with their number.
class Profile {
 public:
  /// Before the first record. Its processes get the ids that they have in `whole`.
  void begin_part_of(const Profile& whole,
                     const std::function<const Period*(std::string_view)>& period_of);
  void keep_all_steps() { std::get<Timeline>(analyses_).keep_all_steps(); }
  void show_timeline_to(Timeline::GapWatcher watcher) {
    std::get<Timeline>(analyses_).show_to(std::move(watcher));
  }
  /// Takes the records in order. With a `worker`, it may keep one for that thread's `catch_up`.
  Ids add(std::string_view proc, const Record& record, std::optional<size_t> worker = {});
  /// Adds the records that were kept for this worker. Other workers may be in either function.
  void catch_up(size_t worker);
  /// Once, after the last record and before any result is read.
  void finish();

  const Processes& processes() const { return catalog_->processes; }
  const Names& names() const { return catalog_->names; }
  const RangeTree& ranges() const { return catalog_->ranges; }
  const StackTable& stacks() const { return catalog_->stacks; }
  const Origins& origins() const { return catalog_->origins; }
  const Places& places() const { return places_; }
  /// What to add to a process's times to put them on its run's clock, which starts when the run's
  /// first process starts CUDA.
  Total shift_ns(ProcessId process) const;

  template <class Analysis>
  const Analysis& get() const {
    return std::get<Analysis>(analyses_);
  }

 private:
  using Analyses = std::tuple<  //
      BusyTime,                 //
      KernelTotals,             //
      CopyTotals,               //
      Timeline,                 //
      CopyHabits,               //
      LaunchShapes,             //
      TypicalWork,              //
      FailedLaunches,           //
      MemoryUse,                //
      Migrations,               //
      GpuHealth,                //
      WorkByOrigin,             //
      OperatorRanges,           //
      ThreadStacks,             //
      SampleTotals,             //
      SourceSamples,            //
      GraphTotals,              //
      UnfinishedWork,           //
      RankWork,                 //
      Standings,                //
      Collectives,              //
      Warnings>;

  /// One worker's share.
  struct alignas(cache_line_bytes) Part {
    std::vector<std::pair<Ids, const Record*>> kept;
    Analyses analyses;
  };

  std::unique_ptr<Catalog> catalog_ = std::make_unique<Catalog>();
  Places places_{*catalog_};
  Analyses analyses_;
  /// By ProcessId. Found when first asked for; a part takes those of the whole.
  mutable std::vector<Total> shifts_ns_;
  std::array<std::unique_ptr<Part>, most_workers> parts_;
};

}  // namespace gpuprofile::tool
