// Charges a kernel only for its own time, when it starts before the one ahead of it has ended.
#pragma once

#include <unordered_map>

#include "cupti/events.h"

namespace gpuprofile::capture {

/// Under programmatic dependent launch, a kernel gets onto the GPU early and waits there for the
/// one before it in its stream. CUPTI counts that wait as its time. Parallel branches of a graph
/// have streams of their own in its records, so they go on overlapping.
///
/// Used by the collector alone. Takes each stream's kernels in their order.
class EarlyStarts {
 public:
  void trim(cupti::Activity& kernel) {
    if (kernel.kind != cupti::Activity::Kind::kernel || !kernel.timed()) return;
    if (latest_.size() > max_streams) latest_.clear();
    // Graphs that run side by side share the streams of their branches.
    const Latest now{kernel.start_ns, kernel.end_ns, kernel.graph,
                     kernel.graph != 0 ? kernel.correlation : 0};
    Latest& before = latest_[kernel.stream];
    const bool follows =
        before.graph == now.graph && before.launch == now.launch && before.start_ns <= now.start_ns;
    // One that ends first has not waited, and all of its time is its own.
    if (follows && now.end_ns <= before.end_ns) return;
    if (follows && now.start_ns < before.end_ns) {
      kernel.early_ns = before.end_ns - now.start_ns;
      kernel.start_ns = before.end_ns;
    }
    before = now;
  }

 private:
  static constexpr size_t max_streams = 1U << 16U;

  struct Latest {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    uint32_t graph = 0;
    uint32_t launch = 0;
  };

  std::unordered_map<uint32_t, Latest> latest_;
};

}  // namespace gpuprofile::capture
