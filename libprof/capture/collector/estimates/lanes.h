// The program's streams, and the order that events and the legacy default stream put among them.
#pragma once

#include <unordered_map>

#include "capture/collector/estimates/lane.h"
#include "capture/program/host_event.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class Lanes {
 public:
  /// For a call that is about to queue something on that stream, whose name is as in Launched.
  Lane& queue_on(const void* stream, cupti::Context context);
  void add(int64_t thread, int64_t time_ns, const StreamCall& call);
  /// Books what can be, on all of them.
  void advance(const Lane::Clock& clock);
  /// Forgets the lanes that have nothing left to tell.
  void tidy(int64_t now_ns);

  /// Whether more streams have ever had work at once than the GPU has queues for.
  bool have_shared_queues() const { return have_shared_queues_; }

  bool is_any_thread_waiting() const { return !waits_.empty(); }
  const std::unordered_map<const void*, std::shared_ptr<Lane>>& all() const { return lanes_; }

 private:
  struct OpenWait {
    int64_t began_ns = 0;
    std::vector<std::shared_ptr<const Point>> points;
  };

  Lane& lane_of(const void* stream, cupti::Context context);
  void count_busy();
  OpenWait begin_wait(int64_t time_ns, const StreamCall& call);
  static void end_wait(const OpenWait& open, int64_t pending_ns, int64_t time_ns);

  std::unordered_map<const void*, std::shared_ptr<Lane>> lanes_;
  /// Whether each stream that was created takes turns with the legacy default stream.
  std::unordered_map<const void*, bool> blocking_;
  std::unordered_map<const void*, std::shared_ptr<const Point>> events_;
  /// By thread.
  std::unordered_map<int64_t, OpenWait> waits_;
  bool have_shared_queues_ = false;
};

}  // namespace gpuprofile::capture
