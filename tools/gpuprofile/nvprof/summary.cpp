#include "nvprof/summary.h"

#include <algorithm>

#include "nvprof/trace.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {

void ActivityTotals::add(const LaunchRow& row) {
  if (const OptionalInt ns = measured_ns(row)) by_name_[activity_name(row)].add(ns);
}

void ActivityTotals::print(const Print& out, Style style) const {
  if (by_name_.empty()) return out("No kernels were profiled.\n");
  std::vector<std::pair<std::string, Durations>> rows(by_name_.begin(), by_name_.end());
  std::ranges::sort(rows, {}, [](const auto& row) {
    return std::pair(-row.second.total_ns(), std::string_view(row.first));
  });
  Total all_ns = 0;
  int64_t longest_ns = 0;
  for (const auto& [name, totals] : rows) {
    all_ns += totals.total_ns();
    longest_ns = std::max(longest_ns, *totals.max_ns());
  }

  const Times sums(style, rows.front().second.total_ns());
  const Times each(style, longest_ns);
  const bool is_bare = style.has_units_row();
  const Sheet sheet(style.csv, {{"Type", 16, true},
                                {"Time(%)", 9, false, is_bare ? "%" : ""},
                                {"Time", 10, false, sums.unit()},
                                {"Calls", 10},
                                {"Avg", 10, false, each.unit()},
                                {"Min", 10, false, each.unit()},
                                {"Max", 10, false, each.unit()},
                                {"Name", 0, true}});
  out(sheet.head());
  std::string type = style.csv ? "GPU activities" : "GPU activities:";
  for (const auto& [name, totals] : rows) {
    const double percent = 100 * ratio(totals.total_ns(), all_ns);
    out(sheet.row({type, formatted("{:.{}f}{}", percent, style.csv ? 6 : 2, is_bare ? "" : "%"),
                   sums(totals.total_ns()), std::to_string(totals.count()),
                   each(ratio(totals.total_ns(), totals.count())), each(*totals.min_ns()),
                   each(*totals.max_ns()), name}));
    if (!style.csv) type.clear();
  }
}

}  // namespace gpuprofile::tool::nvprof
