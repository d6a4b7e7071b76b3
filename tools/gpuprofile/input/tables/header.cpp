#include "input/tables/header.h"

#include <algorithm>

#include "base/text.h"
#include "format/cells.h"
#include "format/csv_columns.h"

namespace gpuprofile::tool::tables {
namespace {

constexpr size_t max_columns = csv::max_counters + 100;

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  for (text = trim(text); text.starts_with(no_break_space);) text = trim(text.substr(2));
  while (text.ends_with(no_break_space)) text = trim(text.substr(0, text.size() - 2));
  return text;
}

/// Moves what stands in the quotes that `line` starts with to `cell`. False if they never close.
bool take_quoted(std::string_view& line, std::string& cell) {
  for (;; cell += '"') {
    const size_t quote = line.find('"', 1);
    if (quote == std::string_view::npos) return false;
    cell.append(line, 1, quote - 1);
    line.remove_prefix(quote + 1);
    if (!line.starts_with('"')) return true;
  }
}

/// As RFC 4180 has it, with blanks allowed around a cell. Stops one cell past the limit.
bool split_cells(std::string_view line, char delimiter, std::vector<std::string>& cells) {
  cells.clear();
  while (cells.size() <= max_columns) {
    std::string& cell = cells.emplace_back();
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (line.starts_with('"') && !take_quoted(line, cell)) return false;
    const size_t end = line.find(delimiter);
    cell += line.substr(0, end);
    if (end == std::string_view::npos) break;
    line.remove_prefix(end + 1);
  }
  return true;
}

std::string_view content_of(std::string_view cell) {
  return cells::without_guard(without_blanks(cell));
}

std::string counter_name(std::string_view heading) {
  if (!is_counter(heading)) return "";
  if (lower_case(heading).starts_with(csv::counter_prefix))
    heading.remove_prefix(csv::counter_prefix.size());
  return std::string(heading);
}

}  // namespace

std::optional<Header> Header::of(std::string_view line, const Row& row,
                                 std::initializer_list<size_t> required) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Header header;
    header.delimiter_ = delimiter;
    if (line.find(delimiter) == std::string_view::npos ||
        !split_cells(line, delimiter, header.cells_))
      continue;
    for (const std::string& cell : header.cells_) {
      const std::string_view name = content_of(cell);
      auto column = row.column_named(name);
      if (!column && !unit_in(name).empty())
        column = row.column_named(std::string(name.substr(0, name.rfind('('))) + "(*)");
      header.places_.push_back({column, column ? std::string(name) : counter_name(name)});
    }
    if (!std::ranges::all_of(required, [&](size_t column) { return header.has(column); })) continue;
    if (header.places_.size() <= max_columns) return header;
    throw BadRow{"the limit is " + std::to_string(max_columns) + " columns.", true};
  }
  return std::nullopt;
}

void Header::fill(std::string_view line, Row& row) {
  row.clear();
  if (!split_cells(line, delimiter_, cells_)) throw BadRow{"a quote is not closed."};
  for (size_t i = 0; i < cells_.size(); ++i) {
    const std::string_view text = content_of(cells_[i]);
    if (i >= places_.size()) {
      if (!text.empty()) throw BadRow{"it has more cells than the header has columns."};
    } else if (const auto& [column, other_name] = places_[i]; column) {
      row.set(*column, text);
    } else {
      row.add_other(other_name, text);
    }
  }
}

bool Header::reached(size_t column) const {
  return std::ranges::find(places_, column, &Place::column) - places_.begin() < std::ssize(cells_);
}

bool Header::has(size_t column) const {
  return std::ranges::find(places_, column, &Place::column) != places_.end();
}

std::string_view Header::heading_of(size_t column) const {
  const auto found = std::ranges::find(places_, column, &Place::column);
  return found == places_.end() ? std::string_view() : found->name;
}

std::string_view unit_in(std::string_view heading) {
  const size_t open = heading.rfind('(');
  if (open == std::string_view::npos || !heading.ends_with(')')) return {};
  return trim(heading.substr(open + 1, heading.size() - open - 2));
}

bool is_counter(std::string_view name) {
  const std::string key = cells::column_key(name);
  // The first is where pandas keeps its index.
  return !key.starts_with("unnamed:") && key != "localblocksize" && key != "localworkgroupsize" &&
         key != "cudadevice";
}

std::string_view as_prose(std::string_view line) {
  constexpr std::string_view trimmings = " \t,;|\"";
  line.remove_prefix(std::min(line.find_first_not_of(" \t\""), line.size()));
  return line.substr(0, line.find_last_not_of(trimmings) + 1);
}

}  // namespace gpuprofile::tool::tables
