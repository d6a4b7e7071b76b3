// Rows of figures, each with a name in front.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "record/records.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {

enum class Align : uint8_t { left, right };

struct Column {
  std::string title;
  Align align = Align::right;
  size_t max_width = 24;
  /// It is left out if that lets the names stay longer. Such columns come last.
  bool may_yield = false;
};

struct Row {
  std::string name;
  /// One for each column, or fewer.
  std::vector<Cell> cells;
  /// Lines to go beneath the row.
  std::vector<std::vector<Cell>> details;
};

struct Table {
  /// Stands above the names.
  std::string title;
  std::vector<Column> columns;
  std::vector<Row> rows;
  bool names_kernels = false;

  /// The names get the room that the columns leave, and are shortened to fit it.
  /// Returns how many columns it drew.
  size_t draw(TerminalText& out) const;
};

/// A percentage and its bar.
Cell share_cell(double share);
/// A dash if it was not measured.
Cell time_cell(OptionalInt ns);
std::string padded(std::string text, size_t width, Align align = Align::left);

}  // namespace gpuprofile::tool
