// The line of a kernel that a finding about it should point at.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/findings.h"

namespace gpuprofile::tool {

/// How a fault shows in the samples. With neither part, it is in the hottest line.
struct Symptom {
  std::vector<std::string_view> stall_reasons;
  /// One of these is in the line's text, or in its function's name. A full queue holds up any
  /// instruction that needs it, so the stall alone may point at an innocent line.
  std::vector<std::string_view> words;
};

/// With `where` at the user's line that shows the symptom most. Unchanged if no line does.
Finding at_kernels_line(const Profile& profile, Finding finding, const KernelSummary& kernel,
                        const Symptom& symptom);

}  // namespace gpuprofile::tool
