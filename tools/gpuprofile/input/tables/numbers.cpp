#include "input/tables/numbers.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace gpuprofile::tool::tables {
namespace {

constexpr size_t absent = std::string_view::npos;
constexpr size_t longest_number = 400;
constexpr std::string_view remedy =
    " Use the file as it was first written, or save it in plain digits.";

/// "1,234" and "12 345 678", with one separator throughout.
bool is_in_groups(std::string_view digits) {
  const size_t first = std::ranges::find_if_not(digits, is_digit) - digits.begin();
  if (first == 0 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0) return false;
  for (size_t i = first; i < digits.size(); ++i) {
    if ((i - first) % 4 == 0 ? digits[i] != digits[first] : !is_digit(digits[i])) return false;
  }
  return true;
}

/// With the typographer's spaces and minus sign as the keyboard's.
std::string in_ascii(std::string_view text) {
  std::string plain(text);
  for (const auto& [from, to] : {std::pair<std::string_view, char>{"\u00A0", ' '},
                                 {"\u202F", ' '},
                                 {"\u2019", '\''},
                                 {"\u2212", '-'}}) {
    for (size_t at = 0; (at = plain.find(from)) != absent;) plain.replace(at, from.size(), 1, to);
  }
  return plain;
}

}  // namespace

char Numbers::mark_of(std::string_view digits, Quantity quantity) const {
  const size_t last = digits.find_last_of(".,");
  if (last == absent) return 0;
  const char mark = digits[last];
  if (!is_in_groups(digits)) return mark;
  const bool is_repeated = digits.find(mark) != last;
  if (is_repeated && quantity == Quantity::measure && mark == '.') {
    throw Doubt{"has had its decimal point taken for a thousands separator."};
  }
  if (is_repeated) return 0;
  if (quantity == Quantity::grouped && seen_mark_ == 0 && mark == usual_mark_)
    throw Doubt{"may have a decimal mark or a thousands separator."};
  if (mark == (seen_mark_ != 0 ? seen_mark_ : usual_mark_)) return mark;
  if (quantity == Quantity::whole || quantity == Quantity::grouped) return 0;
  if (quantity == Quantity::any && seen_mark_ == usual_mark_) return 0;
  if (quantity == Quantity::any) throw Doubt{"may have a decimal mark or a thousands separator."};
  return mark;
}

std::optional<long double> Numbers::read(std::string_view text, Quantity quantity) try {
  if (const auto plain = parse_number<int64_t>(text)) return *plain;
  if (text.size() > longest_number) return std::nullopt;
  const std::string ascii = in_ascii(text);
  const size_t start = ascii.starts_with('-') || ascii.starts_with('+') ? 1 : 0;
  const size_t exponent = std::min(ascii.find_first_of("eE"), ascii.size());
  const std::string_view digits = std::string_view(ascii).substr(start, exponent - start);
  if (digits.find_first_not_of("0123456789.,' ") != absent) return std::nullopt;

  const char mark = mark_of(digits, quantity);
  const size_t point = mark != 0 ? digits.rfind(mark) : digits.size();
  std::string number(digits.substr(0, point));
  if (!std::ranges::all_of(number, is_digit) && !is_in_groups(number)) return std::nullopt;
  std::erase_if(number, [](char c) { return !is_digit(c); });
  const std::string_view decimals = digits.substr(std::min(point + 1, digits.size()));
  if (mark != 0) number.append(".").append(decimals);
  const auto value = parse_number<double>(number.append(ascii, exponent));
  if (!value || !std::isfinite(*value)) return std::nullopt;

  if (mark != 0 && seen_mark_ != 0 && mark != seen_mark_)
    throw Doubt{"has another decimal mark than the numbers before it."};
  if (mark != 0) seen_mark_ = mark;
  // Past eleven digits, a spreadsheet saves what it shows: 1.23457E+11.
  constexpr double first_rounded = 1e11;
  constexpr size_t decimals_shown = 5;
  // Our own CSV has exact counters such as 1.5e+11, with a small letter.
  const bool has_exponent =
      quantity == Quantity::whole ? exponent < ascii.size() : ascii[exponent] == 'E';
  if (has_exponent && *value >= first_rounded && decimals.size() <= decimals_shown) {
    throw Doubt{"has been rounded by a spreadsheet."};
  }
  return ascii.starts_with('-') ? -*value : *value;
} catch (Doubt& doubt) {
  doubt.cause += remedy;
  throw;
}

}  // namespace gpuprofile::tool::tables
