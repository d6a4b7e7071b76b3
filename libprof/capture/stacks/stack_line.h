// From return addresses to modules and offsets, which the tool can resolve later and elsewhere.
#pragma once

#include <cstdint>
#include <span>

#include "record/records.h"

namespace gpuprofile::capture {

/// Leaves out the innermost frames, which are ours, CUPTI's and the driver's, and those in code
/// that belongs to no file.
Stack locate_frames(std::span<const uintptr_t> addresses);

}  // namespace gpuprofile::capture
