// Counters of each whole GPU, by time.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "capture/control/window.h"
#include "capture/sources/counters/counting.h"
#include "capture/sources/pm_sampling/sample_maker.h"

namespace gpuprofile::capture {

/// Exists only when sampling is asked for. A failure is reported, and costs that device's samples.
class Sampling {
 public:
  using Write = std::function<void(const Sample&)>;

  /// Loads nothing yet: it runs inside the driver's start-up.
  Sampling(const CounterSettings& settings, cupti::Library library, const Window& window,
           Counting::Hooks hooks);

  /// On a program's thread, at each call. A device's first work, or first capture, waits until
  /// sampling has started.
  void enter(const cupti::Call& call);

  // On the collector thread. A sample's start is on the monotonic clock.

  /// Called many times a second.
  void read(const Write& write);
  void finish(const Write& write);

 private:
  struct Device {
    std::optional<SampleMaker> maker;
    /// After a refusal that may pass.
    OptionalInt retry_ns;
  };

  // With the lock.
  void start(int64_t number, Device& device);
  void read_all(const Write& write);
  void attempt(Device& device, const std::function<void()>& step) const;

  const CounterSettings& settings_;
  const cupti::Library library_;
  const Window& window_;
  const Counting::Hooks hooks_;
  std::atomic<bool> left_out_a_device_ = false;

  std::mutex mutex_;
  std::map<int64_t, Device> devices_;
  bool described_ = false;
  bool has_sampled_ = false;
  bool finished_ = false;
  int64_t next_read_ns_ = 0;
  uint32_t phase_at_last_read_ = 0;
};

}  // namespace gpuprofile::capture
