// CUPTI serves one profiler at a time. Another one in the process, such as torch.profiler, reaches
// our stand-ins before CUPTI's own functions: we step aside, then pass the call on.
#pragma once

#include <string_view>
#include <vector>

#include "entry/imports.h"

namespace gpuprofile::capture {

/// What a program is given when it looks up that function of CUPTI's.
void* stand_in_for_cupti(std::string_view name, void* real);

/// For when we were not preloaded: what makes the libraries that are loaded call those stand-ins.
std::vector<Replacement> cupti_replacements();

/// For the collector, before it takes CUPTI back. The other profiler may be idle and yet still be
/// subscribed, as PyTorch stays. It is subscribed again when it next needs CUPTI.
void set_other_profiler_aside();

}  // namespace gpuprofile::capture
