#include "input/tables/legacy_pairs.h"

#include <algorithm>

#include "base/text.h"
#include "input/tables/header.h"
#include "input/tables/lines.h"

namespace gpuprofile::tool::tables {
namespace {

/// Where the next value starts, after its "=[" with any blanks inside that.
size_t value_start(std::string_view text) {
  for (size_t equals = 0; (equals = text.find('=', equals)) != std::string_view::npos; ++equals) {
    const size_t next = text.find_first_not_of(blanks, equals + 1);
    if (next != std::string_view::npos && text[next] == '[') return next + 1;
  }
  return std::string_view::npos;
}

void set_pair(Row& row, std::string_view key, std::string_view value) {
  if (const auto column = row.column_named(key)) return row.set(*column, value);
  const auto x_column = row.column_named(std::string(key) + "X");
  if (!x_column) {
    if (is_counter(key)) row.add_other(key, value);
    return;
  }
  for (size_t axis = 0; axis < 3 && !value.empty(); ++axis) {
    const std::string_view length = value.substr(0, axis < 2 ? value.find(',') : value.size());
    row.set(*x_column + axis, trim(length));
    value.remove_prefix(std::min(length.size() + 1, value.size()));
  }
}

}  // namespace

bool is_row_of_pairs(std::string_view line) {
  return value_start(line) != std::string_view::npos && mentions(line, "method");
}

void fill_from_pairs(std::string_view line, Row& row) {
  row.clear();
  while (!(line = trim(line)).empty()) {
    const size_t start = value_start(line);
    // A name may hold brackets of its own, so a value ends at the last one before the next value.
    const size_t next = start == std::string_view::npos ? start : value_start(line.substr(start));
    const size_t end = line.rfind(']', next == std::string_view::npos ? next : start + next);
    if (end == std::string_view::npos || end < start) throw BadRow{"it breaks off inside a field."};
    set_pair(row, trim(line.substr(0, line.rfind('=', start - 1))),
             trim(line.substr(start, end - start)));
    line.remove_prefix(end + 1);
  }
}

}  // namespace gpuprofile::tool::tables
