// `summary`, `checkpoint` and `interval` lines, for launches that get no lines of their own.
#pragma once

#include <functional>
#include <map>

#include "capture/collector/lines/busy_time.h"
#include "capture/collector/lines/tally.h"
#include "cupti/events.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone. Takes times on the monotonic clock.
class Summariser {
 public:
  /// With the time that totals take to get here and on to the file, a killed process loses 5 s.
  static constexpr Duration checkpoint_interval = std::chrono::milliseconds(4200);

  Summariser(const Settings& settings, Log& log, int64_t epoch_ns);

  void add(const Subject& subject, const cupti::Activity& activity);

  // For launch sampling, which tells of each launch at once and adds the totals when it is asked.
  void saw_launch() { launched_since_tick_ = true; }
  void before_writing(std::function<void()> add_totals) { add_totals_ = std::move(add_totals); }
  void add(const Subject& subject, const Tally& tally);

  /// Writes the lines that are due. No work is still to come that started before `settled_ns`.
  void tick(int64_t settled_ns);
  /// Writes the lines for all that has come.
  void write_now();

  /// How many kernels the lines so far have counted, and how many of those are estimates.
  int64_t kernels() const { return kernels_; }
  int64_t estimated_kernels() const { return estimated_kernels_; }

 private:
  bool has_gone_quiet(int64_t now_ns);
  void write_intervals();
  void write_summaries();
  void write_summary(const Subject& subject, const Tally& tally, int64_t now_ns);
  void write_checkpoint();

  const Settings& settings_;
  Log& log_;
  int64_t epoch_ns_;
  std::function<void()> add_totals_ = [] {};
  int64_t since_ns_;
  int64_t next_checkpoint_ns_;
  bool launched_since_tick_ = false;
  bool changed_since_checkpoint_ = false;
  /// When the last launch came. 0 once its summary is written.
  int64_t quiet_since_ns_ = 0;
  int64_t next_early_ns_ = 0;
  Tallies tallies_;
  /// Of each subject that has had a summary.
  std::map<Subject, int64_t> rows_;
  std::map<int64_t, BusyTime> devices_;
  int64_t kernels_ = 0;
  int64_t estimated_kernels_ = 0;
};

}  // namespace gpuprofile::capture
