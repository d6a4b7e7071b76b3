// Who may read an output that repeats a program's command line.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "input/find_logs.h"

namespace gpuprofile::tool {

/// The permissions that `output`, a file of this group, may have at most if nobody is to read it
/// who cannot read all of `logs`.
mode_t widest_mode_for(const std::string& output, gid_t group, const std::vector<FoundLog>& logs);

}  // namespace gpuprofile::tool
