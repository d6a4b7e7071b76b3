// For how long each kernel with a small grid had others beside it that filled the GPU.
#pragma once

#include <functional>
#include <map>
#include <queue>
#include <utility>
#include <vector>

#include "analysis/launch_shapes.h"
#include "analysis/timeline/event.h"
#include "model/intervals.h"

namespace gpuprofile::tool {

/// Whether that many blocks leave half of the SMs, or more, with no work.
inline bool is_small_grid(int64_t blocks, int64_t sms) { return 2 * blocks <= sms; }

/// Takes one device's kernels in the order of their start.
class Crowding {
 public:
  Crowding(std::map<NameId, Total>& crowded_ns, int64_t sms) : totals_(crowded_ns), sms_(sms) {}

  void add(const Event& kernel) {
    // Most kernels run alone, and need no tracking.
    if (kernels_.add(kernel.start_ns, kernel.end_ns()).from == kernel.start_ns) {
      alone_ = kernel;
      is_alone_ = true;
      return;
    }
    if (std::exchange(is_alone_, false)) track(alone_);
    track(kernel);
  }

  void finish() {
    while (!running_.empty()) advance_to(running_.top().end_ns);
  }

 private:
  static constexpr size_t max_running = 4096;

  struct Running {
    Total end_ns;
    Total crowded_before_ns;
    int64_t blocks;
    NameId name;
    bool judged;
    bool operator>(const Running& other) const { return end_ns > other.end_ns; }
  };

  void track(const Event& kernel) {
    const int64_t blocks = kernel.blocks;
    advance_to(kernel.start_ns);
    if (running_.size() == max_running) return;
    const bool judged =
        is_small_grid(blocks, sms_) && kernel.length_ns >= LaunchShapes::shortest_ns;
    running_.push({kernel.end_ns(), crowded_ns_, blocks, kernel.name, judged});
    blocks_ += blocks;
  }

  void advance_to(Total time_ns) {
    for (; !running_.empty() && running_.top().end_ns <= time_ns; running_.pop()) {
      const Running& ended = running_.top();
      pass_time(ended.end_ns);
      blocks_ -= ended.blocks;
      if (ended.judged && crowded_ns_ > ended.crowded_before_ns)
        totals_[ended.name] += crowded_ns_ - ended.crowded_before_ns;
    }
    pass_time(time_ns);
  }

  void pass_time(Total to_ns) {
    if (!is_small_grid(blocks_, sms_)) crowded_ns_ += to_ns - now_ns_;
    now_ns_ = to_ns;
  }

  std::map<NameId, Total>& totals_;
  int64_t sms_;
  IntervalUnion kernels_;
  /// The latest kernel, while nothing has run beside it.
  Event alone_;
  bool is_alone_ = false;
  std::priority_queue<Running, std::vector<Running>, std::greater<>> running_;
  int64_t blocks_ = 0;
  Total now_ns_ = 0;
  /// So far, on this device.
  Total crowded_ns_ = 0;
};

}  // namespace gpuprofile::tool
