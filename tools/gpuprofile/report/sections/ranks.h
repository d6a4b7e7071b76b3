// What the tables of processes and of ranks have in common.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/cluster/runs.h"

namespace gpuprofile::tool {

/// What the usual report has a table of.
enum class Listing : uint8_t { processes, ranks, jobs };
Listing listing_of(const std::vector<Run>& runs);

/// "cut off", "lost 12", or nothing.
std::string trouble_of(const ProcessSummary& summary);

}  // namespace gpuprofile::tool
