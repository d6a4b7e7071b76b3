// Telling that two records are the same one, however their lines were spelled.
#pragma once

#include <cstdint>

#include "record/records.h"

namespace gpuprofile::tool {

using Fingerprint = uint64_t;

/// A hash of what the record says. A launch has the same one in a log and in its export as CSV.
Fingerprint fingerprint_of(const Record& record);

}  // namespace gpuprofile::tool
