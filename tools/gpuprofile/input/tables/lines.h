// A table's lines, and what becomes of those that are not rows.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "input/readers/line_source.h"

namespace gpuprofile::tool::tables {

/// Whether `test` holds for one of the lines. One that throws BadRow counts.
bool any_line(std::string_view text, const std::function<bool(std::string_view)>& test);

/// Gives `take` each line that is not blank. Where it throws BadRow, the line is skipped, and the
/// first such is named in a warning. Returns how many were. Throws ReadError.
int64_t each_line(LineSource& source, const std::function<void(std::string_view)>& take);

/// Whether `text` holds `word`, which is in lower case, in any case. Cheaper than splitting it.
bool mentions(std::string_view text, std::string_view word);

}  // namespace gpuprofile::tool::tables
