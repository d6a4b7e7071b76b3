// A GPU's clocks, power and temperature, from NVML. It is only ever read.
#pragma once

#include <optional>
#include <string>

#include "cupti/entry_point.h"
#include "record/records.h"

namespace gpuprofile::cupti {

/// For one thread. NVML's own header is not in every toolkit, and these few functions never change.
class Nvml {
 public:
  /// Throws Failure.
  Nvml();

  /// What this GPU will tell, with no time or device. Empty if NVML does not know the UUID.
  std::optional<Health> read(const std::string& uuid, bool only_throttle = false) const;

 private:
  struct Memory {
    uint64_t total_bytes;
    uint64_t free_bytes;
    uint64_t used_bytes;
  };
  template <class... Arguments>
  using Query = EntryPoint<int(void* device, Arguments...)>;

  void* handle_;
  EntryPoint<int(const char*, void**)> find_{handle_, "nvmlDeviceGetHandleByUUID"};
  Query<void**> whole_gpu_{handle_, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle"};
  Query<int, unsigned*> clock_{handle_, "nvmlDeviceGetClockInfo"};
  Query<int, unsigned*> temperature_{handle_, "nvmlDeviceGetTemperature"};
  Query<unsigned*> power_{handle_, "nvmlDeviceGetPowerUsage"};
  Query<uint64_t*> energy_{handle_, "nvmlDeviceGetTotalEnergyConsumption"};
  Query<uint64_t*> throttle_{handle_, "nvmlDeviceGetCurrentClocksThrottleReasons"};
  Query<Memory*> memory_{handle_, "nvmlDeviceGetMemoryInfo"};
};

}  // namespace gpuprofile::cupti
