// What the sections about idle time, steps and memory say alike.
#pragma once

#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "text/json_writer.h"

namespace gpuprofile::tool {

/// Those that have any, descending.
std::vector<Cause> causes_by_time(const ByCause& idle);

/// The keys `host`, `pid` and `rank`.
void write_whose(JsonWriter& out, const ProcessSummary& process);
/// The key `ranges`, outermost first.
void write_path(JsonWriter& out, const RangeTree& tree, RangeId id);

}  // namespace gpuprofile::tool
