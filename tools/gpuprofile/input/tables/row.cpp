#include "input/tables/row.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "format/cells.h"

namespace gpuprofile::tool::tables {
namespace {

bool says_nothing(std::string_view text) {
  constexpr std::array<std::string_view, 9> words{"",    "-",    "na",   "n/a", "#n/a",
                                                  "nan", "-nan", "null", "none"};
  return text.size() <= 4 && std::ranges::count(words, lower_case(text)) > 0;
}

bool fits(long double number) { return number >= INT64_MIN && number <= INT64_MAX; }

std::string about(std::string_view name, std::string_view text, std::string_view why) {
  return excerpt(name) + " \"" + excerpt(text) + "\" " + std::string(why);
}

}  // namespace

Row::Row(std::span<const std::string_view> columns) : columns_(columns), cells_(columns.size()) {
  for (size_t column = 0; column < columns.size(); ++column) {
    for (const std::string_view name : split(columns[column], '|'))
      by_key_.emplace(cells::column_key(name), column);
  }
}

std::optional<size_t> Row::column_named(std::string_view name) const {
  const auto found = by_key_.find(cells::column_key(name));
  return found == by_key_.end() ? std::nullopt : std::optional(found->second);
}

void Row::clear() {
  std::ranges::fill(cells_, "");
  others_.clear();
}

void Row::set(size_t column, std::string_view text) {
  if (text.empty()) return;
  if (!cells_.at(column).empty() && cells_[column] != text)
    reject(column, "is given again, as \"" + excerpt(text) + "\".");
  cells_[column] = text;
}

void Row::add_other(std::string_view name, std::string_view text) {
  if (!name.empty() && !text.empty()) others_.emplace_back(name, text);
}

void Row::reject(size_t column, std::string_view why, bool spoils_file) const {
  const std::string_view names = columns_[column];
  throw BadRow{about(names.substr(0, names.find('|')), text(column), why), spoils_file};
}

std::optional<long double> Row::number(size_t column, Quantity quantity, size_t suffix) try {
  const std::string_view cell = text(column);
  if (says_nothing(cell)) return std::nullopt;
  const auto value = numbers_.read(trim(cell.substr(0, cell.size() - suffix)), quantity);
  if (!value) reject(column, "is not a number.");
  return value;
} catch (const Doubt& doubt) {
  reject(column, doubt.cause, true);
}

OptionalInt Row::whole(size_t column) {
  const auto value = number(column, Quantity::whole);
  if (!value) return {};
  if (!fits(*value) || *value != std::floor(*value)) reject(column, "is not a whole number.");
  return static_cast<int64_t>(*value);
}

std::optional<double> Row::share(size_t column) {
  const bool is_percent = text(column).ends_with('%');
  const auto value = number(column, Quantity::measure, is_percent ? 1 : 0);
  if (!value) return {};
  const double part = static_cast<double>(*value) / (is_percent ? 100 : 1);
  if (part < 0 || part > 1) reject(column, "is not between 0 and 1.");
  return part;
}

OptionalInt Row::scaled(size_t column, int64_t unit, size_t suffix) {
  const auto value = number(column, unit == 1 ? Quantity::any : Quantity::measure, suffix);
  if (!value) return {};
  const long double rounded = std::round(*value * unit);
  if (!fits(rounded)) reject(column, "is too large.");
  return static_cast<int64_t>(rounded);
}

std::optional<Extent> Row::extent(size_t x_column) {
  const OptionalInt x = whole(x_column);
  if (!x) return {};
  return Extent{*x, whole(x_column + 1).value_or(1), whole(x_column + 2).value_or(1)};
}

std::optional<double> Row::number_in(std::string_view name, std::string_view cell,
                                     Quantity quantity) try {
  if (const auto value = numbers_.read(cell, quantity)) return static_cast<double>(*value);
  if (!left_out_ && !says_nothing(cell))
    left_out_ = ": " + about(name, cell, "is not a number. Such cells are left out.");
  return std::nullopt;
} catch (const Doubt& doubt) {
  throw BadRow{about(name, cell, doubt.cause), true};
}

CounterValues Row::counters() {
  counters_.clear();
  for (const auto& [name, cell] : others_) {
    if (const auto value = number_in(name, cell, Quantity::any))
      counters_.push_back({name, *value});
  }
  return counters_;
}

}  // namespace gpuprofile::tool::tables
