// An output must never take the place of a log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/find_logs.h"

namespace gpuprofile::tool {

/// Throws Refusal if `output`, the value of `option`, is one of the logs under any name.
/// Empty or "-" is stdout.
void refuse_to_replace(const std::vector<FoundLog>& logs, const std::string& output,
                       std::string_view option);

/// Throws Refusal if there is a file at `path` that is a log, or that cannot be told from one.
void refuse_to_replace_a_log(const std::string& path);

/// An exported table has the same bytes as one that the library or nvprof wrote. This mark, an
/// extended attribute, tells that it may be replaced.
void mark_as_output(int descriptor);

}  // namespace gpuprofile::tool
