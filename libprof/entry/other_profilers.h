// CUPTI serves one profiler at a time. Another one in the process, such as torch.profiler, reaches
// our stand-ins before CUPTI's own functions: we step aside, then pass the call on.
#pragma once

#include <string_view>

namespace gpuprofile::capture {

/// What a program is given for that function of CUPTI's, or null if it may have CUPTI's own. `real`
/// is null if that is not known yet.
void* cupti_stand_in(std::string_view name, void* real);

/// For the collector, before it takes CUPTI back. The other profiler may be idle and yet still be
/// subscribed, as PyTorch stays. It is subscribed again when it next needs CUPTI.
void set_other_profiler_aside();

}  // namespace gpuprofile::capture
