#include "input/tables/lines.h"

#include <algorithm>
#include <string>

#include "base/text.h"
#include "input/tables/header.h"

namespace gpuprofile::tool::tables {
namespace {

/// Unlike `take_line`, it keeps the tabs before a line, which stand for empty cells, and ends a
/// line at a lone carriage return, as a spreadsheet on a Mac does.
std::string_view take_row(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return without_byte_order_mark(line);
}

}  // namespace

bool any_line(std::string_view text, const std::function<bool(std::string_view)>& test) try {
  while (!text.empty()) {
    if (test(take_row(text))) return true;
  }
  return false;
} catch (const BadRow&) {
  return true;
}

int64_t each_line(LineSource& source, const std::function<void(std::string_view)>& take) {
  int64_t number = 0;
  int64_t skipped = 0;
  std::string first;
  for (std::string block; source.next(block);) {
    for (std::string_view text = block; !text.empty();) {
      const std::string_view line = take_row(text);
      ++number;
      try {
        if (!as_prose(line).empty()) take(line);
      } catch (const BadRow& bad) {
        const std::string place = ":" + std::to_string(number);
        if (bad.spoils_file) throw ReadError(source.path() + place + ": " + bad.cause);
        if (skipped++ == 0) first = place + " is skipped: " + bad.cause;
      }
    }
  }
  if (skipped > 1) first += " In all, " + std::to_string(skipped) + " lines are.";
  if (skipped > 0) source.warn(first);
  return skipped;
}

bool mentions(std::string_view text, std::string_view word) {
  const auto same = [](char written, char lower) { return (written | ' ') == (lower | ' '); };
  return !std::ranges::search(text, word, same).empty();
}

}  // namespace gpuprofile::tool::tables
