// The old profiler's rows of the form `method=[ step ] gputime=[ 86.464 ] gridsize=[ 8, 8, 1 ]`.
#pragma once

#include <string_view>

#include "input/tables/row.h"

namespace gpuprofile::tool::tables {

bool is_row_of_pairs(std::string_view line);

/// `row` has the legacy columns, and gets views of `line`. Throws BadRow.
void fill_from_pairs(std::string_view line, Row& row);

}  // namespace gpuprofile::tool::tables
