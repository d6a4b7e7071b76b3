// Has the first launch of each graph traced, even while sampling rests.
#pragma once

#include <mutex>
#include <unordered_set>

#include "capture/control/window.h"

namespace gpuprofile::capture {

/// A graph's kernels are known only from a traced launch, so without one they would be left out of
/// the totals. The rest is interrupted on the calling thread, since there may be no second launch.
/// Copies get no such help: a function's first is often unlike the others, and would be their
/// model.
class NewGraphs {
 public:
  /// For how long rests can be interrupted at a stretch, as a program may make new graphs for ever.
  /// It grows back by the sampled share of the time that passes.
  static constexpr Duration full_allowance = std::chrono::seconds(5);

  NewGraphs(Window& window, double share) : window_(window), share_(share) {}

  /// Before a launch of that graph, on any thread: whether its work is wanted.
  bool wants_work(const void* graph);

  /// For the collector, many times a second. Lets the rest go on.
  void tick(Duration passed);

 private:
  Window& window_;
  const double share_;
  std::mutex mutex_;
  std::unordered_set<const void*> traced_;
  Duration allowance_ = full_allowance;
  /// Until CUPTI has stopped recording again.
  bool interrupting_ = false;
};

}  // namespace gpuprofile::capture
