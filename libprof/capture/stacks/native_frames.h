// From return addresses to modules and offsets, which the tool can resolve later and elsewhere.
#pragma once

#include <cstdint>
#include <span>

#include "record/interning.h"

namespace gpuprofile::capture {

/// Gives `define` the frames in order, each after its module. Leaves out the innermost, which are
/// ours, CUPTI's and the driver's, and those in code that belongs to no file.
void intern_native_frames(std::span<const uintptr_t> addresses, const Define& define);

}  // namespace gpuprofile::capture
