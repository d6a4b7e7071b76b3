// Values as the cells of a table. None of this depends on the program's locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "record/records.h"

namespace gpuprofile::cells {

void append_integer(std::string& out, int64_t number, int base = 10);

/// With as many digits as it takes to read it back, and a whole number with no exponent. Nothing
/// if it is not finite.
void append_real(std::string& out, double number);

/// Nothing if `counters` has none of that name.
void append_counter(std::string& out, CounterValues counters, std::string_view name);

/// 1234 as "1.234".
void append_thousandths(std::string& out, int64_t thousandths);

/// A control character becomes its picture, such as U+240A, so that a row is one line and is safe
/// on a terminal. Bytes that are not UTF-8 become U+FFFD.
void append_visible(std::string& out, std::string_view text);

/// The same as a cell of CSV: in quotes if it needs them, and after an apostrophe if a spreadsheet
/// would take it for a formula.
void append_text(std::string& out, std::string_view text, bool always_quoted = false);

/// Takes that apostrophe off again.
std::string_view without_guard(std::string_view text);

/// What is left of a column's name however it is retyped: no capitals, blanks, `_` or `-`.
std::string column_key(std::string_view name);

}  // namespace gpuprofile::cells
