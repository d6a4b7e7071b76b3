// The collector thread: decides when to ask CUPTI for its records, and how hard.
#pragma once

#include "capture/collector/pipeline.h"
#include "capture/control/schedule.h"
#include "capture/session.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Lives on its thread's stack, from CUDA's start to the log's `end` line.
class Collector {
 public:
  Collector(Session& session, RangeTracker open_ranges);

  /// Returns with the log closed, once the session has asked for that or the program has no thread
  /// left.
  void run();

 private:
  bool has_cupti() const { return session_.tracer != nullptr && !session_.yielded.raised(); }

  void wind_down();
  /// False if there is no such moment just now.
  bool between_launches(const std::function<void()>& work);
  void flush();
  /// Asks CUPTI for what has ended, and looks into the buffers that it keeps back.
  void flush_cupti();
  void relieve_stall();
  void report_fault();
  /// Returns the launches whose times that cost.
  std::vector<Launch> force_flush();
  void beat();

  bool is_cupti_wanted() const { return monotonic_ns() < session_.yield_until_ns; }
  void share_cupti();
  void stop_recording();
  void give_cupti_up();
  void take_cupti_back();

  void wait_for_gpu(bool exiting);
  void expect_records();
  void close();

  Session& session_;
  Process process_;
  Log log_;
  Pipeline pipeline_;
  Schedule schedule_;
  int64_t records_at_beat_ = 0;
  int64_t next_beat_ns_ = 0;
};

}  // namespace gpuprofile::capture
