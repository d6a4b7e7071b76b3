// Gives findings their place in the program's code.
#pragma once

#include <algorithm>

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

/// With its example too.
inline Finding located(const Profile& profile, Finding finding, std::string_view lead,
                       const Occurrences& evidence) {
  finding.example = evidence.typical();
  return located(profile, std::move(finding), lead, evidence.origins);
}

/// Likewise, for a finding about all launches of a kernel.
Finding located(const Profile& profile, Finding finding, std::string_view lead,
                const KernelSummary& kernel);

/// With the process's typical step for its example, or else all of its time.
Finding with_example_of(const Profile& profile, Finding finding, ProcessId process);

/// How much of those times host samples show inside a frame that `is_such`.
Total sampled_in(const Places& places, const OriginTimes& times, auto&& is_such) {
  Total found_ns = 0;
  for (const auto& [id, ns] : times.entries()) {
    const Origin& origin = places.origin(id);
    if (origin.is_host_sample() && std::ranges::any_of(places.frames_of(*origin.stack), is_such))
      found_ns += ns;
  }
  return found_ns;
}

/// With the launch's line and stack, and where the process's threads were as it stalled or faulted.
Finding located_at_launch(const Profile& profile, Finding finding, ProcessId process,
                          const Stuck& stuck);

/// With where the process spent the time after its last work on the GPU, if it lingered.
Finding located_after_last_work(const Profile& profile, Finding finding, ProcessId process);

}  // namespace gpuprofile::tool::rules
