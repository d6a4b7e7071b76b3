// What the sections about steps and phases share.
#pragma once

#include <vector>

#include "analysis/profile.h"

namespace gpuprofile::tool {

using ProcessSteps = std::pair<const ProcessSummary*, const Steps*>;

/// Of the processes that have any, in the order of `Processes::sorted`.
std::vector<ProcessSteps> all_steps(const Profile& profile);

}  // namespace gpuprofile::tool
