#include "input/torch/json_text.h"

#include <simdjson.h>

#include <cmath>

#include "base/text.h"

namespace gpuprofile::tool::torch {
namespace {

bool is_json_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// Where the string that opens at `at` closes. A line's end closes it too, so that one stray quote
/// does not turn the rest of the file inside out.
size_t end_of_string(std::string_view text, size_t at) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

std::optional<size_t> length_of_brackets(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = end_of_string(text, at);
      // No string is followed by these letters, so this one began at a stray quote.
      if (at < text.size() && text.substr(at).starts_with(R"("ph")")) throw BadJson{};
    } else if (c == '{' || c == '[') {
      if (depth++ > 0 && starts_an_event(text.substr(at))) throw BadJson{};
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return at + 1;
    }
  }
  return std::nullopt;
}

OptionalInt rounded(std::optional<double> number, double scale) {
  if (!number || !(std::abs(*number * scale) < 9e18)) return std::nullopt;
  return std::llround(*number * scale);
}

}  // namespace

std::string_view after_blanks(std::string_view text) {
  while (!text.empty() && is_json_blank(text.front())) text.remove_prefix(1);
  return text;
}

bool starts_an_event(std::string_view text) {
  return text.starts_with('{') && after_blanks(text.substr(1)).starts_with(R"("ph")");
}

std::optional<size_t> length_of_value(std::string_view text) {
  if (text.starts_with('{') || text.starts_with('[')) return length_of_brackets(text);
  if (text.starts_with('"')) {
    const size_t end = end_of_string(text, 0);
    return end < text.size() ? std::optional(end + 1) : std::nullopt;
  }
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == ',' || c == '}' || c == ']' || is_json_blank(c)) return at;
  }
  return std::nullopt;
}

Parts::Parts(std::string_view whole, char opening)
    : has_keys_(opening == '{'), rest_(whole.starts_with(opening) ? whole.substr(1) : "") {}

std::string_view Parts::take_value() {
  const std::optional<size_t> length = length_of_value(rest_);
  if (!length) throw BadJson{};
  const std::string_view taken = rest_.substr(0, *length);
  rest_ = after_blanks(rest_.substr(*length));
  return taken;
}

bool Parts::next() {
  while ((rest_ = after_blanks(rest_)).starts_with(',')) rest_.remove_prefix(1);
  if (rest_.size() <= 1) return false;
  if (has_keys_) {
    key_ = unquoted(take_value());
    if (!rest_.starts_with(':')) throw BadJson{};
    rest_ = after_blanks(rest_.substr(1));
  }
  value_ = take_value();
  if (rest_.size() > 1 && !rest_.starts_with(',')) throw BadJson{};
  return true;
}

std::string_view member_of(std::string_view object, std::string_view key) {
  for (Parts members(object, '{'); members.next();) {
    if (members.key() == key) return members.value();
  }
  return {};
}

std::string_view unquoted(std::string_view value) {
  return value.size() >= 2 && value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
}

std::string text_of(std::string_view value) {
  std::string_view text = unquoted(value);
  if (!contains(text, "\\")) return std::string(text);
  simdjson::dom::parser parser;
  const bool is_valid = parser.parse(value.data(), value.size()).get(text) == simdjson::SUCCESS;
  return std::string(is_valid ? text : unquoted(value));
}

OptionalInt integer_of(std::string_view value) {
  const std::string_view text = unquoted(value);
  const OptionalInt exact = parse_number<int64_t>(text);
  return exact ? exact : rounded(parse_number<double>(text), 1);
}

OptionalInt microseconds_as_ns(std::string_view value) {
  const std::string_view text = unquoted(value);
  const size_t point = std::min(text.find('.'), text.size());
  const OptionalInt whole = parse_natural(text.substr(0, point));
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  if (!whole || text.starts_with('-') || *whole >= INT64_MAX / 1000 ||
      !std::ranges::all_of(decimals, is_digit))
    return rounded(parse_number<double>(text), 1000);
  return (*whole * 1000) + rounded(parse_number<double>(text.substr(point)), 1000).value_or(0);
}

}  // namespace gpuprofile::tool::torch
