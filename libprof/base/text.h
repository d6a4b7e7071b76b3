// Small helpers for text, none of which looks at the program's locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuprofile {

inline constexpr std::string_view blanks = " \t\r\n";

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
/// Empty parts are kept, except one after the last separator.
std::vector<std::string_view> split(std::string_view text, char separator);

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

/// With its first letter in upper case.
std::string capitalised(std::string_view word);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool has_any(std::string_view text, const auto& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_word_character(char c) {
  return is_lower(c) || is_upper(c) || is_digit(c) || c == '_';
}

/// Empty unless all of `text` is such a number. An integer may be given its `base`.
template <class Number>
std::optional<Number> parse_number(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Empty unless all of `text` is digits.
inline std::optional<int64_t> parse_natural(std::string_view text, int base = 10) {
  const std::optional<int64_t> number = parse_number<int64_t>(text, base);
  return number >= 0 ? number : std::nullopt;
}

/// The start of a user's text, short enough to quote in a message.
std::string excerpt(std::string_view text);

/// What an `errno` means, in English.
std::string error_text(int error);

/// Reads until the file ends or `max_bytes` have come. False on an error, which `errno` names.
bool read_up_to(int fd, size_t max_bytes, std::string& out);
/// The first `max_bytes` of a file. Empty if it cannot be opened.
std::string read_start_of(const std::string& path, size_t max_bytes);

}  // namespace gpuprofile
