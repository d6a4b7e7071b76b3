// Text as a terminal shows it. Names come from users' programs and may hold any bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gpuprofile::tool {

/// Spells out, as \n, \x1b or \u202e, whatever would steer a terminal or is no character.
std::string printable(std::string_view text);

// These take printable text.

/// In columns: a wide character takes two, and a combining one none.
size_t width_of(std::string_view text);

/// With its middle replaced by "…" if it is wider than `width`. Long names differ at both ends.
std::string shortened(std::string_view text, size_t width);

/// Broken at spaces, and inside words that are wider than a line.
std::vector<std::string_view> wrapped(std::string_view text, size_t width);

}  // namespace gpuprofile::tool
