// Names the work that has not ended: because it is stuck, because it faulted, or because the
// program left first.
#pragma once

#include <map>
#include <vector>

#include "capture/collector/join/joiner.h"
#include "capture/collector/lines/recorder.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class StallWatch {
 public:
  /// A launch that has been its thread's oldest for this long gets an `unfinished` line.
  static constexpr Duration stall_after = std::chrono::seconds(1);
  /// Work on other streams is held back behind it for no longer than this.
  static constexpr Duration force_after = std::chrono::seconds(30);

  struct Stall {
    Launch launch;
    int64_t since_ns = 0;
    bool holds_other_streams = false;
    bool reported = false;
  };

  StallWatch(Joiner& joiner, Recorder& recorder, LaunchLines& lines)
      : joiner_(joiner), recorder_(recorder), lines_(lines) {}

  /// Takes what a look into the withheld buffers showed.
  void observe(const std::vector<cupti::Withheld::Blockage>& blockages, int64_t now_ns);
  /// The one that has lasted longest, if any.
  const Stall* oldest() const;
  bool holds_too_long(int64_t now_ns) const;
  /// No unfinished work that we know of was launched before this.
  int64_t earliest_launch_ns() const;

  /// Takes the launches that a forced flush delivered without times. With a `reason`, the first of
  /// each stream is logged as unfinished, and their names are returned.
  std::string give_up(std::vector<Launch> untimed, UnfinishedReason reason);

  /// Takes each launch that has ended, once it has been recorded with or without a line of its own.
  void saw_finished(const Launch& launch, bool has_line);
  /// A stalled launch that was forced out gets no record when it ends, but a wait may show that.
  void saw_wait(const Origin& wait);

 private:
  /// False if the launch had no `unfinished` line.
  bool forget_report(const Launch& launch);
  void write_latest(int64_t now_ns);
  void cancel_forced(const std::function<bool(const Launch&)>& has_ended);

  Joiner& joiner_;
  Recorder& recorder_;
  LaunchLines& lines_;
  int64_t latest_written_ns_ = 0;
  /// By launching thread.
  std::map<int64_t, Stall> stalls_;
  /// Those with an `unfinished` line that is yet to be cancelled.
  std::vector<Launch> reported_;
  std::vector<Launch> forced_;
};

}  // namespace gpuprofile::capture
