// How a report says when something happened.
#pragma once

#include <string>

#include "analysis/profile.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// `own_ns` is by the process's own clock. The text is by its run's, as are --from, --to and the
/// page, so that the moments of different ranks can be compared.
inline std::string moment_text(const Profile& profile, ProcessId process, Total own_ns) {
  return time_text(own_ns + profile.shift_ns(process));
}

}  // namespace gpuprofile::tool
