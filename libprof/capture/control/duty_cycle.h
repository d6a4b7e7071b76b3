// Traces a busy program for only a share of the time, with rests in between.
#pragma once

#include "capture/control/window.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class DutyCycle {
 public:
  DutyCycle(const TraceSettings& settings, Window& window, int64_t now_ns)
      : settings_(settings), window_(window), awake_since_ns_(now_ns) {}

  /// Call it many times a second, with how many calls so far have launched a graph or other work.
  void tick(int64_t now_ns, int64_t graph_launches, int64_t other_launches);

 private:
  const TraceSettings& settings_;
  Window& window_;
  int64_t awake_since_ns_;
  int64_t effort_when_woken_ = 0;
  bool resting_ = false;
  /// 0 until CUPTI has stopped recording.
  int64_t wake_at_ns_ = 0;
};

}  // namespace gpuprofile::capture
