// PM sampling: the counters of a whole GPU, read at a fixed interval.
#pragma once

#include <span>
#include <vector>

#include "base/clock.h"
#include "cupti/counters/claim.h"
#include "cupti/counters/schedule.h"

struct CUpti_PmSampling_Object;

namespace gpuprofile::cupti {

/// PM sampling starts in the constructor. It neither waits for the GPU nor disturbs a stream
/// capture. For one thread at a time. Throws Failure.
class Sampler {
 public:
  /// A longer backlog is lost.
  static constexpr uint32_t capacity = 1024;
  /// Over a longer time, the hardware's counts of bytes can saturate.
  static constexpr Duration longest_interval = std::chrono::milliseconds(1);

  struct Reading {
    /// On the monotonic clock.
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    /// One for each of the schedule's metrics.
    std::vector<double> values;
  };

  /// `schedule` is for sampling on `chip`, which is the device's.
  Sampler(const Library& library, int device, const std::string& chip, const Schedule& schedule,
          Duration interval);
  ~Sampler();
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  /// The samples since the last call, in order.
  std::vector<Reading> read();
  /// Makes the sample that is under way ready for a last `read`.
  void stop();

 private:
  void start(const std::string& chip, Duration interval);
  void disable();

  CountersClaim claim_;
  void* library_;
  const Schedule& schedule_;
  CUpti_PmSampling_Object* object_ = nullptr;
  std::vector<uint8_t> data_;
  bool at_first_sample_ = true;
};

/// Of each list, the first metric that the chip can sample beside those before it, or else an empty
/// name.
std::vector<std::string> choose_sampled(const Library& library, const std::string& chip,
                                        std::span<const std::vector<std::string>> choices);

}  // namespace gpuprofile::cupti
