#include "cupti/counters/reservation.h"

#include "base/hex.h"
#include "cupti/counters/driver_api.h"

namespace gpuprofile::cupti {
namespace {

/// A turn takes 160 ms if it gets the counters, and 15 ms if it does not.
constexpr Duration patience_for_turn = std::chrono::seconds(3);

std::string lock_name_of(int device) {
  CUuuid uuid{};
  check_driver(counting_driver().cuDeviceGetUuid_v2(&uuid, device));
  return "gpuprofile-counters-" +
         hex_text({reinterpret_cast<const unsigned char*>(uuid.bytes), sizeof uuid.bytes});
}

}  // namespace

ReservationTurn::ReservationTurn(int device) : lock_(lock_name_of(device), patience_for_turn) {
  if (lock_.timed_out()) throw Failure(messages::counters_busy({"no turn at them came in 3 s"}));
}

}  // namespace gpuprofile::cupti
