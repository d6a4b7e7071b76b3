// A source file's lines, as a report quotes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuprofile {

/// A larger file gives no text.
inline constexpr size_t max_source_bytes = size_t{4} << 20;

/// Without their indentation, and cut at 240 bytes. A line ends with LF, CR LF or CR.
std::vector<std::string> source_lines_in(std::string_view text);

}  // namespace gpuprofile
