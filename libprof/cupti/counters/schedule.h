// How a set of metrics is collected on a chip. Needs no GPU or driver.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "cupti/library.h"

namespace gpuprofile::cupti {

class HostObject;

enum class Collection : uint8_t { by_launch, by_time };

/// Any thread may use it. Throws Failure.
class Schedule {
 public:
  /// `metrics` are spelled as the chip's catalogue has them. Those for which `goes_first` holds get
  /// the earliest passes.
  Schedule(const Library& library, const std::string& chip, std::vector<std::string> metrics,
           Collection collection = Collection::by_launch,
           bool (*goes_first)(std::string_view metric) = nullptr);
  ~Schedule();

  const std::vector<std::string>& metrics() const { return metrics_; }
  /// How many times a kernel must run to give all the metrics.
  size_t passes() const { return passes_; }
  /// What the hardware is configured with.
  std::span<const uint8_t> image() const { return image_; }

  /// The value of each metric in one range, or sample, of what the hardware collected, or NaN.
  std::vector<double> evaluate(std::span<const uint8_t> data, size_t range) const;

 private:
  mutable Mutex host_mutex_;
  std::unique_ptr<HostObject> host_ GUARDED_BY(host_mutex_);
  std::vector<std::string> metrics_;
  std::vector<uint8_t> image_;
  size_t passes_ = 0;
};

}  // namespace gpuprofile::cupti
