#include "text/columns.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "base/utf8.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// Negative for what cannot be shown.
int columns_of(const Utf8Character& character) {
  const auto code = static_cast<wchar_t>(character.code);
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
                        code == 0x200e || code == 0x200f || code == 0x61c;
  if (!character.valid || character.is_control() || reorders) return -1;
  // Logs are UTF-8 whatever the user's locale is.
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = uselocale(utf8);
  const int columns = wcwidth(code);
  uselocale(before);
  return columns;
}

std::string spelled_out(const Utf8Character& character, std::string_view bytes) {
  if (bytes == "\n") return "\\n";
  if (bytes == "\t") return "\\t";
  if (character.valid && bytes.size() > 1) {
    return formatted("\\u{:04x}", static_cast<uint32_t>(character.code));
  }
  std::string text;
  for (const char byte : bytes) text += formatted("\\x{:02x}", static_cast<unsigned char>(byte));
  return text;
}

struct Prefix {
  size_t bytes = 0;
  size_t columns = 0;
};

Prefix longest_prefix(std::string_view text, size_t width) {
  Prefix prefix;
  while (prefix.bytes < text.size()) {
    const Utf8Character character = first_character(text.substr(prefix.bytes));
    const int known = columns_of(character);
    const size_t columns = known < 0 ? 1 : known;
    if (prefix.columns + columns > width) break;
    prefix.bytes += character.bytes;
    prefix.columns += columns;
  }
  return prefix;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Utf8Character character = first_character(text);
    const std::string_view bytes = text.substr(0, character.bytes);
    out += columns_of(character) < 0 ? spelled_out(character, bytes) : bytes;
    text.remove_prefix(bytes.size());
  }
  return out;
}

size_t width_of(std::string_view text) { return longest_prefix(text, std::string::npos).columns; }

std::string shortened(std::string_view text, size_t width) {
  const size_t whole = width_of(text);
  if (whole <= width) return std::string(text);
  const size_t tail = width / 3;
  const std::string_view end = text.substr(longest_prefix(text, whole - tail).bytes);
  const size_t head = width - std::min(width, width_of(end) + 1);
  return formatted("{}…{}", text.substr(0, longest_prefix(text, head).bytes), end);
}

std::vector<std::string_view> wrapped(std::string_view text, size_t width) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    size_t end = longest_prefix(text, std::max<size_t>(width, 2)).bytes;
    if (const size_t space = text.substr(0, end + 1).rfind(' ');
        end < text.size() && space != std::string::npos && space > 0) {
      end = space;
    }
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.find_first_not_of(' ', end), text.size()));
  }
  return lines;
}

}  // namespace gpuprofile::tool
