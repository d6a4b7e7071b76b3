// `summary` and `interval` lines, for launches that get no lines of their own.
#pragma once

#include <map>

#include "capture/collector/lines/busy_time.h"
#include "capture/collector/lines/estimator.h"
#include "capture/collector/lines/tally.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone. Takes times on the monotonic clock.
class Summariser {
 public:
  Summariser(const Settings& settings, Log& log, int64_t epoch_ns);

  void add(const Subject& subject, const cupti::Activity& activity);
  void add_untraced(const Request& request);
  void add_unknown(const Subject& subject, int64_t count) { tallies_[subject].add_unknown(count); }
  Estimator& estimator() { return estimator_; }

  /// Writes the lines if an interval has passed, or launches have stopped. No work is still to come
  /// that started before `settled_ns`.
  void tick(int64_t settled_ns);
  /// Writes the lines for all that has come.
  void write_now() { write(true); }

  /// How many kernels the lines so far have counted, and how many of those are estimates.
  int64_t kernels() const { return kernels_; }
  int64_t estimated_kernels() const { return estimated_kernels_; }

 private:
  bool has_gone_quiet(int64_t now_ns);
  void write(bool settle_all);
  std::map<int64_t, int64_t> total_ns_by_device() const;
  void write_interval(int64_t device, int64_t estimated_ns, int64_t now_ns);

  const Settings& settings_;
  Log& log_;
  int64_t epoch_ns_;
  int64_t since_ns_;
  bool launched_since_tick_ = false;
  /// When the last launch came. 0 once its summary is written.
  int64_t quiet_since_ns_ = 0;
  int64_t next_early_ns_ = 0;
  Tallies tallies_;
  Estimator estimator_;
  std::map<int64_t, BusyTime> devices_;
  int64_t kernels_ = 0;
  int64_t estimated_kernels_ = 0;
};

}  // namespace gpuprofile::capture
