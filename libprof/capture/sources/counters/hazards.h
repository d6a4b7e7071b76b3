// Kernels that may wait for others, and that counting could therefore hang.
#pragma once

#include "capture/sources/counters/candidate.h"
#include "cupti/counters/gpu_context.h"

namespace gpuprofile::capture {

/// Judges by the kind of launch, the kernel's name and parameters, and where its arguments point.
bool may_communicate(const Candidate& launch, const cupti::GpuContext& context);

}  // namespace gpuprofile::capture
