// Files that people take for a profile, but that we cannot read.
#pragma once

#include <string>
#include <string_view>

namespace gpuprofile::tool {

// Each throws a ReadError that says what the file is and how to get one that we read, if it knows.

/// By its first bytes or its name. It may hold text that looks like one of our formats.
void refuse_known_binary(const std::string& path, std::string_view head);
/// For a file that has none of our formats.
void refuse_known_text(const std::string& path, std::string_view head);

/// Whether it has the name of another profiler's own file, such as "run.nsys-rep".
bool is_named_like_a_known_binary(std::string_view path);

}  // namespace gpuprofile::tool
