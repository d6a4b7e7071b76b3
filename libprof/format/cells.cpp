#include "format/cells.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "base/utf8.h"

namespace gpuprofile::cells {
namespace {

void append_digits(std::string& out, auto... number_and_form) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number_and_form...).ptr);
}

/// Apostrophes are passed over, so that a text which has its own is told from one that we guarded.
bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

void append_integer(std::string& out, int64_t number, int base) {
  append_digits(out, number, base);
}

void append_real(std::string& out, double number) {
  constexpr double exact_limit = 1LL << 53;
  if (std::abs(number) < exact_limit && static_cast<double>(static_cast<int64_t>(number)) == number)
    return append_integer(out, static_cast<int64_t>(number));
  if (std::isfinite(number)) append_digits(out, number);
}

void append_counter(std::string& out, CounterValues counters, std::string_view name) {
  const auto found = std::ranges::find(counters, name, &CounterValue::name);
  if (found != counters.end()) append_real(out, found->value);
}

void append_thousandths(std::string& out, int64_t thousandths) {
  if (thousandths < 0) out += '-';
  append_integer(out, std::abs(thousandths / 1000));
  append_integer(out, 1000 + std::abs(thousandths % 1000));
  out[out.size() - 4] = '.';
}

void append_visible(std::string& out, std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= ' ' && c < 0x7f; };
  while (!text.empty()) {
    size_t length = std::find_if_not(text.begin(), text.end(), plain) - text.begin();
    if (length > 0) {
      out.append(text, 0, length);
    } else {
      const Utf8Character character = first_character(text);
      length = character.bytes;
      if (character.code < ' ') {
        out += {'\xE2', '\x90', static_cast<char>(0x80 + character.code)};
      } else {
        const bool shown = character.valid && !character.is_control();
        out += shown ? text.substr(0, length) : replacement_character;
      }
    }
    text.remove_prefix(length);
  }
}

void append_text(std::string& out, std::string_view text, bool always_quoted) {
  // A spreadsheet may split at semicolons too, and would then see a formula that follows one.
  const auto special = [](char c) { return c == ',' || c == ';' || c == '"' || c == ' '; };
  const bool quoted = always_quoted || std::ranges::any_of(text, special);
  if (quoted) out += '"';
  if (looks_like_formula(text)) out += '\'';
  for (size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    append_visible(out, text.substr(0, quote));
    out += R"("")";
    text.remove_prefix(quote + 1);
  }
  append_visible(out, text);
  if (quoted) out += '"';
}

std::string_view without_guard(std::string_view text) {
  return text.starts_with('\'') && looks_like_formula(text) ? text.substr(1) : text;
}

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return key;
}

}  // namespace gpuprofile::cells
