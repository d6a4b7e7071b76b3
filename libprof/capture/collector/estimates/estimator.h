// Launch sampling on the collector's thread: from calls and brackets to estimated totals.
#pragma once

#include <map>

#include "capture/collector/estimates/hang_watch.h"
#include "capture/collector/estimates/odds.h"
#include "capture/collector/join/range_tracker.h"
#include "capture/collector/lines/recorder.h"
#include "capture/session_state.h"
#include "capture/stacks/call_stacks.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class Estimator {
 public:
  Estimator(SessionState& session, Log& log, LaunchLines& lines, Recorder& recorder,
            RangeTracker& ranges, CallStacks& stacks);

  /// False for an event that is not about launch sampling.
  bool add(int64_t thread, const HostEvent& event);
  /// After the journals have been drained.
  void tick(int64_t now_ns);
  /// A bracket without times is only as good as the looks at it are frequent.
  bool wants_quick_look() const { return wants_quick_look_; }
  bool has_open_brackets() const;
  bool may_have_work_in(cupti::Context context) const;

  /// Calls are about to go unheard, so nothing will show that what is queued has ended.
  void lose_sight();
  /// At the end, for a context that we have waited for ourselves.
  void saw_idle(cupti::Context context, int64_t began_ns, int64_t pending_ns, int64_t now_ns);
  /// Writes the totals of all that has come. With a `reason`, what is not known to have ended is
  /// logged as unfinished first, and its names are returned.
  std::string give_up(UnfinishedReason reason);

  int64_t kernel_launches() const { return kernel_launches_; }
  /// How many launches `give_up` last left without a time.
  int64_t unfinished() const { return unfinished_; }

 private:
  void add_launch(int64_t thread, const HostEvent& event, const Launched& launch);
  Model& model_of(Launcher& launcher);
  bool is_wanted(const Work& work) const;
  void judge_ending(Model& model, const cupti::BracketReading& reading) const;
  void read_brackets(Lane& lane, int64_t now_ns);
  void add_to_stack_totals(const Bracketed& timed);
  Subject subject_of(const Work& work, int64_t device);
  void close_period();

  SessionState& session_;
  Log& log_;
  LaunchLines& lines_;
  Recorder& recorder_;
  RangeTracker& ranges_;
  CallStacks& stacks_;

  /// By the number of their launcher.
  std::vector<std::unique_ptr<Model>> models_;
  std::map<int64_t, DeviceLedger> ledgers_;
  Lanes lanes_;
  Odds odds_;
  HangWatch hangs_{lanes_, lines_};

  uint32_t last_id_ = 0;
  int64_t kernel_launches_ = 0;
  int64_t unfinished_ = 0;
  int64_t last_update_ns_ = monotonic_ns();
  int64_t next_watch_ns_ = 0;
  /// No work is still to be booked that started before this.
  int64_t settled_ns_ = 0;
  bool wants_quick_look_ = false;
};

}  // namespace gpuprofile::capture
