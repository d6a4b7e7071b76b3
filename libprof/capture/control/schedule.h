// What opens and closes the window by the clock or from outside: a delay, a duration, and
// `gpuprofile start` and `stop`.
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
  Schedule(const TraceSettings& settings, Window& window, const Epoch& epoch, Notify notify,
           int64_t now_ns);

  /// Call it many times a second.
  void tick(int64_t now_ns);

 private:
  void obey_requests(int64_t now_ns);

  const TraceSettings& settings_;
  Window& window_;
  const Epoch& epoch_;
  Notify notify_;
  int64_t start_at_ns_ = INT64_MAX;

  std::string folder_;
  /// The files that ask us to stop and to start.
  std::array<std::string, 2> requests_;
  int64_t next_look_ns_ = 0;
};

}  // namespace gpuprofile::capture
