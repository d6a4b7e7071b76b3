// Decides when to ask CUPTI for its records, and how hard.
#pragma once

#include "capture/collector/pipeline.h"

namespace gpuprofile::capture {

/// Used by the collector alone, while CUPTI is ours and traces.
class Flusher {
 public:
  /// The journals are drained this often, so that they stay small.
  static constexpr Duration tick = std::chrono::milliseconds(20);
  /// A buffer that CUPTI has kept for longer is read in place, so that all work which ended a
  /// second before a kill is in the log.
  static constexpr Duration longest_withheld = std::chrono::milliseconds(400);

  Flusher(SessionState& session, const Sources& sources, Pipeline& pipeline, Log& log)
      : session_(session), sources_(sources), pipeline_(pipeline), log_(log) {}

  /// Asks for what has ended, and looks into the buffers that CUPTI keeps back.
  void flush(int64_t now_ns);
  /// Returns the launches that this leaves without times.
  std::vector<Launch> force_flush();
  /// If CUPTI is recording work that is no longer wanted, stops it as soon as that is safe.
  void wind_down();
  void wait_for_gpu(bool exiting);
  /// For another profiler's sake, once the GPU has been waited for.
  void switch_off();
  /// Warns if kernels were launched and CUPTI has reported none.
  void expect_records();

 private:
  /// False if there is no such moment just now.
  bool between_launches(const std::function<void()>& work);
  void relieve_stall(int64_t now_ns);

  SessionState& session_;
  const Sources& sources_;
  Pipeline& pipeline_;
  Log& log_;
};

}  // namespace gpuprofile::capture
