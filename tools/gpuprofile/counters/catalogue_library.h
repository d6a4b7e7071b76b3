// The CUPTI from which a command takes its list of counters.
#pragma once

#include "cupti/library.h"

namespace gpuprofile::tool {

/// The one in GPU_PROFILE_CUPTI, or else the best that has such a list. One that crashes when it is
/// asked is passed over, and the user is told. Throws Refusal.
cupti::Library open_catalogue_library();

}  // namespace gpuprofile::tool
