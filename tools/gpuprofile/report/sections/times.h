// What the tables of kernels, copies and graphs say alike about a row's times.
#pragma once

#include <string>
#include <string_view>

#include "model/durations.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {

inline constexpr std::string_view detail_indent = "      ";

/// What goes in front of a figure: a ~ if it is an estimate.
inline std::string about(bool estimated) { return estimated ? "~" : ""; }

inline bool is_estimate(const Durations& times) {
  return times.estimated() > 0 || times.error().ns() > 0;
}

/// The share of `all_ns`, the total (with a ~ if part of it is an estimate), count, mean, p50 and
/// p99.
inline std::vector<Cell> time_cells(const Durations& times, Total all_ns) {
  return {share_cell(ratio(times.total_ns(), all_ns)),
          {times.max_ns() ? about(is_estimate(times)) + time_text(times.total_ns()) : "-"},
          {grouped(times.count())},
          time_cell(times.mean_ns()),
          time_cell(times.percentile_ns(50)),
          time_cell(times.percentile_ns(99))};
}

inline void add_remark(Row& row, std::string_view remark) {
  row.details.push_back({{std::string(detail_indent)}, {std::string(remark), Style::faint}});
}

/// Remarks on the launches that have no time, and on those whose time is an estimate.
inline void add_doubts(Row& row, const Durations& times) {
  if (times.untimed() > 0) {
    add_remark(row, counted(times.untimed(), "launch has", "launches have") + " no time");
  }

  if (!is_estimate(times)) return;
  const OptionalInt error_ns = times.error().ns();
  const int64_t timed = times.count() - times.untimed() - times.estimated();
  add_remark(
      row, error_ns ? formatted("~ ±{}, from {}", percent_text(ratio(*error_ns, times.total_ns())),
                                timed > 0 ? counted(timed, "timed launch", "timed launches")
                                          : "other launches")
                    : "~ " + counted(times.estimated(), "launch is", "launches are") +
                          " estimated from those that were sampled");
}

}  // namespace gpuprofile::tool
