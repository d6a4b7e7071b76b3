// Clocks, power, temperature and energy of each GPU.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/processes.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// The least, the mean and the most of some readings.
struct ReadingStats {
  OptionalInt min;
  OptionalInt max;
  Total sum = 0;
  int64_t count = 0;

  void add(OptionalInt reading);
  void add(const ReadingStats& other);
  OptionalInt mean() const { return count > 0 ? OptionalInt(sum / count) : std::nullopt; }
};

struct HealthReadings {
  int64_t count = 0;
  ReadingStats sm_mhz;
  ReadingStats memory_mhz;
  ReadingStats power_mw;
  ReadingStats temperature_c;
  ReadingStats memory_used_bytes;
  /// The readings that say whether the GPU was held back.
  int64_t throttle_known = 0;
  /// Of the readings that found the GPU held back.
  int64_t throttled = 0;
  ReadingStats throttled_sm_mhz;
  std::set<std::string> reasons;

  void add(const HealthReadings& other);
};

/// One GPU, however many processes read it.
struct GpuReadings : HealthReadings {
  std::string host;
  Device device;
  /// Used by the whole GPU in the time between readings. Empty with fewer than two.
  std::optional<Total> energy_mj;
  std::optional<Total> metered_ns;
  std::vector<ProcessId> processes;
};

class GpuHealth {
 public:
  void add(ProcessId process, const Health& health);

  /// By host and device.
  std::vector<GpuReadings> by_gpu(const Processes& processes) const;

 private:
  struct Tally : HealthReadings {
    /// The GPU's meter, and when it was read.
    ReadingStats energy_mj;
    ReadingStats time_ns;
  };

  std::map<std::pair<ProcessId, int64_t>, Tally> tallies_;
};

}  // namespace gpuprofile::tool
