// An output must never take the place of a log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/find_logs.h"

namespace gpuprofile {

/// Throws Refusal if `output`, the value of `option`, is one of the logs under any name.
/// Empty or "-" is stdout.
void refuse_to_replace(const std::vector<FoundLog>& logs, const std::string& output,
                       std::string_view option);

/// Whether it is a log that no export could have written. The library's tables differ from exported
/// ones only by their default name.
bool is_original_log(const std::string& path);

}  // namespace gpuprofile
