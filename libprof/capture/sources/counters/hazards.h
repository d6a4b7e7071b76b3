// Kernels that may wait for others, and that counting could therefore hang.
#pragma once

#include "capture/sources/counters/candidate.h"
#include "cupti/counters/gpu_context.h"

namespace gpuprofile::capture {

/// Judges by the kind of launch, the kernel's name and parameters, and where its arguments point.
/// A user who has `named` the kernel vouches for its parameters, and for the host's memory.
bool may_communicate(const Candidate& launch, const cupti::GpuContext& context, bool named);

}  // namespace gpuprofile::capture
