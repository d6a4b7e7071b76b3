// The collector thread's loop.
#pragma once

#include "capture/collector/flusher.h"
#include "capture/collector/pipeline.h"
#include "capture/control/schedule.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Lives on its thread's stack, from CUDA's start to the log's `end` line.
class Collector {
 public:
  Collector(SessionState& session, const Sources& sources, RangeTracker open_ranges);

  /// Returns with the log closed, once the session has asked for that or the program has no thread
  /// left.
  void run();

 private:
  void flush(int64_t now_ns);
  void beat(int64_t now_ns);
  bool holds_records() const { return session_.is_tracing() && session_.holder.is_ours(); }
  /// If a GPU fault is not in the log yet, names the work that it ended.
  void report_fault();
  void lend_cupti();
  void stop_tracing();
  void reclaim_cupti(int64_t now_ns);
  /// At the end: gets what records CUPTI still has, and accounts for the work that has none.
  void take_last_records();
  /// The same under launch sampling.
  void take_last_estimates();
  /// Has the sources give up what they hold in each context, as if it were about to end.
  void release_contexts();
  void close();

  SessionState& session_;
  const Sources& sources_;
  Process process_;
  Log log_;
  Pipeline pipeline_;
  Flusher flusher_{session_, sources_, pipeline_, log_};
  Schedule schedule_;
  int64_t records_at_beat_ = 0;
  int64_t next_beat_ns_ = 0;
};

}  // namespace gpuprofile::capture
