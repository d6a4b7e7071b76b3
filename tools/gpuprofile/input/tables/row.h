// The cells of one row, by what they mean rather than by where they stand.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/tables/numbers.h"
#include "record/records.h"

namespace gpuprofile::tool::tables {

/// A line is not the row that it should be.
struct BadRow {
  std::string cause;
  /// Other rows may have been misread for the same cause, so none of the file can be trusted.
  bool spoils_file = false;
};

/// Holds views of the line's text. What reads or sets a cell throws BadRow.
class Row {
 public:
  /// The format's columns, each as "name" or "name|other name". They are then known by their index.
  /// In "name (*)", the star stands for any unit.
  explicit Row(std::span<const std::string_view> columns);

  std::optional<size_t> column_named(std::string_view name) const;

  void begin_table(char usual_mark) { numbers_ = Numbers(usual_mark); }
  void clear();
  void set(size_t column, std::string_view text);
  /// A cell of a column that the format does not have.
  void add_other(std::string_view name, std::string_view text);

  std::string_view text(size_t column) const { return cells_.at(column); }
  /// These are empty if the cell is, or says something like "N/A".
  OptionalInt whole(size_t column);
  std::optional<double> share(size_t column);
  /// The number times `unit`, to the nearest whole. `suffix` bytes at the cell's end are left out.
  OptionalInt scaled(size_t column, int64_t unit, size_t suffix = 0);
  /// From three columns in a row. A missing Y or Z is 1.
  std::optional<Extent> extent(size_t x_column);
  /// The cells of the columns that the format does not have, each with its heading.
  const auto& others() const { return others_; }
  /// Of a counter's cell. Empty if it holds no number.
  std::optional<double> number_in(std::string_view name, std::string_view cell, Quantity quantity);
  /// The other cells that hold numbers. They last until the next call.
  CounterValues counters();
  /// A sentence on the first of them that held something else, to follow the file's name.
  const std::optional<std::string>& left_out() const { return left_out_; }

  [[noreturn]] void reject(size_t column, std::string_view why, bool spoils_file = false) const;

 private:
  std::optional<long double> number(size_t column, Quantity quantity, size_t suffix = 0);

  std::span<const std::string_view> columns_;
  std::map<std::string, size_t> by_key_;
  std::vector<std::string_view> cells_;
  std::vector<std::pair<std::string_view, std::string_view>> others_;
  std::vector<CounterValue> counters_;
  Numbers numbers_;
  std::optional<std::string> left_out_;
};

}  // namespace gpuprofile::tool::tables
