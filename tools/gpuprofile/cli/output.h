// Results go to stdout, and all else to stderr.
#pragma once

#include <string_view>

namespace gpuprofile::tool {

/// Throws if it cannot be written, as on a full disk.
void print(std::string_view text);
void print_to_stderr(std::string_view text);

/// Writes "gpuprofile: TEXT" as one line on stderr, with control characters spelled out.
void tell(std::string_view text);

}  // namespace gpuprofile::tool
