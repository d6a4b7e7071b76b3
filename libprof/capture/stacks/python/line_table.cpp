#include "capture/stacks/python/line_table.h"

#include <algorithm>

namespace gpuprofile::capture::python {
namespace {

using Line = std::optional<int64_t>;

/// 3.9: pairs of how far on the next line starts, and how much it differs.
Line by_starts(std::string_view table, int64_t line, int64_t offset) {
  for (; table.size() >= 2; table.remove_prefix(2)) {
    offset -= static_cast<uint8_t>(table[0]);
    if (offset < 0) break;
    line += static_cast<int8_t>(table[1]);
  }
  return line;
}

/// 3.10: pairs of a stretch's length, and how much its line differs.
Line by_lengths(std::string_view table, int64_t line, int64_t offset) {
  constexpr int8_t no_line = -128;
  for (; table.size() >= 2; table.remove_prefix(2)) {
    const auto change = static_cast<int8_t>(table[1]);
    if (change != no_line) line += change;
    offset -= static_cast<uint8_t>(table[0]);
    if (offset < 0) return change != no_line ? Line(line) : std::nullopt;
  }
  return {};
}

/// Six bits a byte, the lowest first. The very lowest is the sign.
int64_t signed_number_at(std::string_view bytes) {
  uint64_t number = 0;
  for (size_t place = 0; place < std::min<size_t>(bytes.size(), 6); ++place) {
    const auto byte = static_cast<uint8_t>(bytes[place]);
    number |= uint64_t{byte & 63U} << 6 * place;
    if ((byte & 64U) == 0) break;
  }
  const auto size = static_cast<int64_t>(number >> 1U);
  return (number & 1U) != 0 ? -size : size;
}

/// From 3.11: only an entry's first byte has its top bit set. Four bits of its form follow, and
/// three of its length in instructions.
Line by_locations(std::string_view table, int64_t line, int64_t offset) {
  constexpr unsigned same_line = 10;
  constexpr unsigned any_line = 13;
  constexpr unsigned no_line = 15;
  for (size_t place = 0; place < table.size(); ++place) {
    const auto byte = static_cast<uint8_t>(table[place]);
    if (byte < 128) continue;
    const unsigned form = byte >> 3U & 15U;
    if (form > same_line && form < any_line) line += form - same_line;
    if (form >= any_line && form < no_line) line += signed_number_at(table.substr(place + 1));
    offset -= 2 * (int64_t{byte & 7U} + 1);
    if (offset < 0) return form != no_line ? Line(line) : std::nullopt;
  }
  return {};
}

}  // namespace

std::optional<int32_t> line_in(std::string_view table, int minor, int32_t first_line,
                               int64_t offset) {
  // It has yet to start.
  if (offset < 0) return first_line;
  const auto decode = minor == 9 ? by_starts : minor == 10 ? by_lengths : by_locations;
  const Line line = decode(table, first_line, offset);
  if (!line || *line <= 0 || *line > INT32_MAX) return {};
  return static_cast<int32_t>(*line);
}

}  // namespace gpuprofile::capture::python
