// The ranks that should each take as long as the others between their collectives.
#pragma once

#include <vector>

#include "analysis/cluster/runs.h"
#include "analysis/profile.h"

namespace gpuprofile::tool {

using Stage = std::vector<const ProcessSummary*>;

/// The ranks that communicate with one another, or each stage if they are a pipeline.
std::vector<Stage> stages_of(const Run& run, const Profile& profile);

}  // namespace gpuprofile::tool
