// What the tables of kernels, copies and graphs say alike about a row's times.
#pragma once

#include <string>
#include <string_view>

#include "model/durations.h"
#include "text/table.h"

namespace gpuprofile::tool {

inline constexpr std::string_view detail_indent = "      ";

/// What goes in front of a figure: a ~ if it is an estimate.
inline std::string about(bool estimated) { return estimated ? "~" : ""; }

/// The share of `all_ns`, the total (with a ~ if part of it is an estimate), count, mean, p50 and
/// p99.
std::vector<Cell> time_cells(const Durations& times, Total all_ns);

void add_remark(Row& row, std::string_view remark);
/// Remarks on the launches that have no time, and on those whose time is an estimate.
void add_doubts(Row& row, const Durations& times);

}  // namespace gpuprofile::tool
