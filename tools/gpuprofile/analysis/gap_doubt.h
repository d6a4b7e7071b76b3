// Whether the gaps between the logged operations are the program's own idle time.
#pragma once

#include <string_view>

#include "analysis/profile.h"

namespace gpuprofile::tool {

/// Why they may not be. Empty if they are.
std::string_view doubt_about_gaps(const Profile& profile);

}  // namespace gpuprofile::tool
