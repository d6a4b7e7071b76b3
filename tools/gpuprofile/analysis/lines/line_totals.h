// A profile's work, idle time and memory, by the lines of code that caused them.
#pragma once

#include "analysis/lines/by_line.h"
#include "analysis/profile.h"

namespace gpuprofile::tool {

/// All GPU time, and all idle time whose cause is known.
Lines lines_of(const Profile& profile);

/// The GPU time of the work with this name in the log, and this symbol if one is given.
Lines lines_of_work(const Profile& profile, std::string_view name,
                    std::optional<std::string_view> symbol = {});

/// All idle time of one cause, as `ns`. For `host`, only what host samples show has a line.
Lines lines_of_cause(const Profile& profile, Cause cause);

/// Likewise of one gap's main cause.
Lines lines_of_gap(const Places& places, const Gap& gap);

/// Of those times, only what host samples show has a line.
Lines sampled_lines_of(const Places& places, const OriginTimes& times);

Lines lines_of(const Places& places, const MemoryInUse& use);

}  // namespace gpuprofile::tool
