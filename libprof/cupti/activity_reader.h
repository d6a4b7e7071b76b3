// From CUPTI's records to Activity.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cupti/events.h"
#include "cupti/name_pool.h"
#include "cupti/tracing_api.h"

namespace gpuprofile::cupti {

/// Any thread may use it.
class ActivityReader {
 public:
  explicit ActivityReader(const TracingApi& api);

  /// Reads a buffer that CUPTI has handed back. Not ok if it could not be read to its end.
  Status read(std::span<uint8_t> buffer, std::vector<Activity>& activities);

  /// Reads a buffer that CUPTI still holds, and returns how many bytes of it went to
  /// `withheld.finished`. CUPTI does not document that this works, so it stops at anything that
  /// looks wrong. Makes no call to CUPTI.
  size_t read_in_place(std::span<const uint8_t> buffer, Withheld& withheld);

 private:
  const TracingApi& api_;
  /// By kind. They differ between releases.
  std::map<uint32_t, size_t> record_bytes_;
  NamePool kernel_names_{256U << 20U};
};

}  // namespace gpuprofile::cupti
