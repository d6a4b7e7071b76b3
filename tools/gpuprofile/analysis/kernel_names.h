// Names that tell apart the kernels which a log calls by the same one.
#pragma once

#include <span>

#include "analysis/kernel_totals.h"

namespace gpuprofile::tool {

/// Gives each kernel its `name`: its `base_name`, and if others have that too, the fewest words
/// that set it apart. "transpose<1>", "mm [256 threads, 168 regs]".
void name_apart(std::span<KernelSummary> kernels);

}  // namespace gpuprofile::tool
