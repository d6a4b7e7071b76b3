#include "cupti/counters/claim.h"

#include <map>

#include "base/hex.h"
#include "base/mutex.h"
#include "cupti/counters/driver_api.h"

namespace gpuprofile::cupti {

CountersClaim claim_counters(int device) {
  CUuuid uuid{};
  check_driver(counting_driver().cuDeviceGetUuid_v2(&uuid, device));
  auto claim = std::make_shared<const MachineLock>(
      "gpuprofile-counters-" +
      hex_text({reinterpret_cast<const unsigned char*>(uuid.bytes), sizeof uuid.bytes}));
  if (claim->was_refused()) throw Failure(messages::counters_busy({"gpuprofile has claimed them"}));
  return claim;
}

CountersClaim share_counters(int device) {
  struct Shared {
    Mutex mutex;
    std::map<int, CountersClaim::weak_type> by_device GUARDED_BY(mutex);
  };
  static auto* const shared = new Shared;
  const Lock lock(shared->mutex);
  CountersClaim claim = shared->by_device[device].lock();
  if (!claim) shared->by_device[device] = claim = claim_counters(device);
  return claim;
}

}  // namespace gpuprofile::cupti
