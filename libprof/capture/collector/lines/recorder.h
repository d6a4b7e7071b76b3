// Decides what becomes of each launch: a line of its own, a share in a summary, or nothing.
#pragma once

#include <deque>

#include "capture/collector/lines/launch_lines.h"
#include "capture/collector/lines/stack_totals.h"
#include "capture/collector/lines/summariser.h"
#include "record/message.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class Recorder {
 public:
  /// How many of the latest summarised launches are kept, to be written when something goes wrong.
  static constexpr size_t max_recent = 256;

  struct Totals {
    int64_t kernels = 0;
    int64_t estimated_kernels = 0;
    int64_t filtered_out = 0;
    /// Copies, memsets and whole graphs.
    int64_t others = 0;
  };

  Recorder(const Settings& settings, Log& log, LaunchLines& lines, Notify notify);

  /// False if it got no line of its own.
  bool add(const Launch& launch, const Counts& counts = {});

  // For launch sampling.
  Summariser& summariser() { return summariser_; }
  void add_stack_total(const Subject& subject, const SharedStack& stack, int64_t count,
                       int64_t total_ns, bool estimated);
  void add_totals(const Subject& subject, const Tally& tally);
  void add_left_out(OperationKind kind, int64_t count);

  /// Whether launches, ranges and calls get lines of their own.
  bool is_detailed() const { return detailed_; }
  bool is_full() const { return full_; }

  /// After each flush. No work is still to come that started before `settled_ns`.
  void tick(int64_t settled_ns);
  /// Drops to summaries if the log is full. Between two flushes, a fast program can fill a disk.
  void check_room();
  /// Writes the latest summarised launches, and the summary so far.
  void write_latest();
  void close();

  Totals totals() const;

 private:
  Subject subject_of(const Launch& launch);

  Log& log_;
  LaunchLines& lines_;
  Notify notify_;
  Summariser summariser_;
  StackTotals stack_totals_{log_};
  bool detailed_;
  bool full_ = false;
  std::deque<Launch> recent_;
  Totals totals_;
};

}  // namespace gpuprofile::capture
