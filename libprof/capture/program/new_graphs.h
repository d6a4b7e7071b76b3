// Has the first launch of each graph traced, even while the duty cycle rests.
#pragma once

#include <algorithm>
#include <unordered_set>

#include "base/mutex.h"
#include "capture/control/window.h"

namespace gpuprofile::capture {

/// A graph's kernels are known only from a traced launch, so without one they would be left out of
/// the totals. The rest is interrupted on the calling thread, since there may be no second launch.
/// Copies get no such help: a function's first is often unlike the others, and would be their
/// model.
class NewGraphs {
 public:
  /// For how long rests can be interrupted at a stretch, as a program may make new graphs for ever.
  /// It grows back by the traced share of the time that passes.
  static constexpr Duration full_allowance = std::chrono::seconds(5);

  NewGraphs(Window& window, double share) : window_(window), share_(share) {}

  /// Before a launch of that graph, on any thread: whether its work is wanted.
  bool wants_work(const void* graph) {
    constexpr size_t max_remembered = 1U << 16U;
    const Lock lock(mutex_);
    if (traced_.contains(graph)) return window_.wants_work();
    if (!window_.wants_work() && allowance_ > Duration::zero()) {
      window_.set_rest_interrupted(true);
      interrupting_ = true;
    }

    if (!window_.wants_work()) return false;
    if (traced_.size() == max_remembered) traced_.clear();
    traced_.insert(graph);
    return true;
  }

  /// For the collector, many times a second. Lets the rest go on.
  void tick(Duration passed) {
    const Lock lock(mutex_);
    const auto change = duration_cast<Duration>(passed * (interrupting_ ? share_ - 1 : share_));
    allowance_ = std::clamp(allowance_ + change, -full_allowance, full_allowance);
    if (!interrupting_) return;
    window_.set_rest_interrupted(false);
    interrupting_ = window_.is_winding_down();
  }

 private:
  Window& window_;
  const double share_;
  Mutex mutex_;
  std::unordered_set<const void*> traced_ GUARDED_BY(mutex_);
  Duration allowance_ GUARDED_BY(mutex_) = full_allowance;
  /// Until CUPTI has stopped recording again.
  bool interrupting_ GUARDED_BY(mutex_) = false;
};

}  // namespace gpuprofile::capture
