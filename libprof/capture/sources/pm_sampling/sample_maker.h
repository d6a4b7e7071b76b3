// Turns one device's raw samples into `sample` lines.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cupti/counters/sampler.h"
#include "record/records.h"

namespace gpuprofile::capture {

/// Samples from when it is made. For one thread at a time. Throws Failure.
class SampleMaker {
 public:
  SampleMaker(const cupti::Library& library, int64_t device, Duration interval);

  /// Those that this chip has.
  const std::vector<Counter>& counters() const { return counters_; }

  /// Writes each interval that has ended. False if some samples were lost.
  bool read(const std::function<void(const Sample&)>& write);
  /// The next `read` is the last, and writes the unfinished interval too.
  void stop();

 private:
  void add(const cupti::Sampler::Reading& reading);
  void write_pending(const std::function<void(const Sample&)>& write);

  int64_t device_;
  Duration interval_;
  std::vector<Counter> counters_;
  std::optional<cupti::Schedule> schedule_;
  std::optional<cupti::Sampler> sampler_;
  bool stopped_ = false;
  /// The interval under way. A mean is kept as the sum of its values times their spans.
  std::optional<cupti::Sampler::Reading> pending_;
  int64_t last_end_ns_ = 0;
};

}  // namespace gpuprofile::capture
