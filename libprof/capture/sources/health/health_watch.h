// Logs the health of the GPUs in use.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/clock.h"
#include "record/records.h"

namespace gpuprofile::capture {

/// Used by the collector. NVML is read on a thread of its own, because it can block for seconds
/// on a sick GPU, which is when the log matters most.
class HealthWatch {
 public:
  /// Reads once a second, and posts a line for each device at every `line_interval`.
  HealthWatch(Duration line_interval, int64_t epoch_ns, std::function<void(Record)> post);
  /// Waits briefly for a reading that is under way.
  ~HealthWatch();
  HealthWatch(const HealthWatch&) = delete;
  HealthWatch& operator=(const HealthWatch&) = delete;

  void watch(const Device& device);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace gpuprofile::capture
