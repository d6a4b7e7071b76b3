// The lines that launched a kernel, for its row in the text and in JSON.
#pragma once

#include "analysis/profile.h"
#include "text/json_writer.h"
#include "text/table.h"

namespace gpuprofile::tool {

void add_launch_lines(Row& row, const Profile& profile, const KernelSummary& kernel);
/// The key `launched_at`.
void write_launch_lines(JsonWriter& out, const Profile& profile, const KernelSummary& kernel);

}  // namespace gpuprofile::tool
