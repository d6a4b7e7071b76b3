// What opens and closes the window by the clock or from outside: a delay, a duration, `gpuprofile
// start` and `stop`, and sampling.
#pragma once

#include <array>
#include <string>

#include "capture/control/window.h"
#include "capture/epoch.h"
#include "record/message.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class Schedule {
 public:
  Schedule(const TraceSettings& settings, Window& window, const Epoch& epoch, Notify notify);

  /// Call it many times a second, with how many calls so far have launched a graph or other work.
  void tick(int64_t graph_launches, int64_t other_launches);

 private:
  void obey_requests(int64_t now_ns);
  void sample(int64_t now_ns, int64_t effort);

  const TraceSettings& settings_;
  Window& window_;
  const Epoch& epoch_;
  Notify notify_;
  int64_t start_at_ns_ = INT64_MAX;

  std::string folder_;
  /// The files that ask us to stop and to start.
  std::array<std::string, 2> requests_;
  int64_t next_look_ns_ = 0;

  double share_;
  int64_t awake_since_ns_ = 0;
  int64_t effort_then_ = 0;
  bool resting_ = false;
  /// 0 until CUPTI has stopped recording.
  int64_t wake_at_ns_ = 0;
};

}  // namespace gpuprofile::capture
