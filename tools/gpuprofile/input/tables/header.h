// The header of a table whose cells stand between commas, semicolons or tabs.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/tables/row.h"

namespace gpuprofile::tool::tables {

class Header {
 public:
  /// Empty unless the line names each of `row`'s columns that is `required`. Throws BadRow if it
  /// does, and is wider than the limit.
  static std::optional<Header> of(std::string_view line, const Row& row,
                                  std::initializer_list<size_t> required);

  /// Puts a line's cells in `row`, where they last until the next call. Throws BadRow.
  void fill(std::string_view line, Row& row);

  /// Whether the last line had a cell, if only an empty one, for this column.
  bool reached(size_t column) const;
  bool reached_all() const { return cells_.size() >= places_.size(); }
  bool has(size_t column) const;
  /// As it is written. Empty if the table has no such column.
  std::string_view heading_of(size_t column) const;
  /// The decimal mark that goes with the delimiter.
  char usual_mark() const { return delimiter_ == ';' ? ',' : '.'; }

 private:
  struct Place {
    std::optional<size_t> column;
    /// For a column that the format does not have: its name as a counter, if it can be one.
    std::string name;
  };

  char delimiter_ = ',';
  std::vector<Place> places_;
  std::vector<std::string> cells_;
};

/// Of a column that the format does not have.
bool is_counter(std::string_view name);

/// What a heading ends with in brackets, as "Start (ns)" does. Empty if it has none.
std::string_view unit_in(std::string_view heading);

/// Without the quotes and the empty cells that a spreadsheet gives to a line of prose.
std::string_view as_prose(std::string_view line);

}  // namespace gpuprofile::tool::tables
