// Gives findings their place in the program's code.
#pragma once

#include "analysis/findings.h"
#include "analysis/lines/line_totals.h"

namespace gpuprofile::tool::rules {

/// With `where` set to the first of the lines, and a sentence that names them after `lead`, as in
/// "It is launched at train.py:9." Unchanged if there is no line.
Finding located(const Profile& profile, Finding finding, std::string_view lead, const Lines& lines);

inline Finding located(const Profile& profile, Finding finding, std::string_view lead,
                       const OriginTimes& times) {
  return located(profile, std::move(finding), lead, lines_of(profile.places(), times));
}

/// With the launch's line and stack, and where the process's threads were as it stalled or faulted.
Finding located_at_launch(const Profile& profile, Finding finding, ProcessId process,
                          const Stuck& stuck);

/// With where the process spent the time after its last work on the GPU, if it lingered.
Finding located_after_last_work(const Profile& profile, Finding finding, ProcessId process);

}  // namespace gpuprofile::tool::rules
