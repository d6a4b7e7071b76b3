#include "report/sections/times.h"

namespace gpuprofile::tool {

std::vector<Cell> time_cells(const Durations& times, Total all_ns) {
  return {share_cell(ratio(times.total_ns(), all_ns)),
          {times.max_ns() ? about(times.estimated() > 0) + time_text(times.total_ns()) : "-"},
          {grouped(times.count())},
          time_cell(times.mean_ns()),
          time_cell(times.percentile_ns(50)),
          time_cell(times.percentile_ns(99))};
}

void add_remark(Row& row, std::string_view remark) {
  row.details.push_back({{std::string(detail_indent)}, {std::string(remark), Style::faint}});
}

void add_doubts(Row& row, const Durations& times) {
  if (times.untimed() > 0) {
    add_remark(row, counted(times.untimed(), "launch has", "launches have") + " no time");
  }
  if (times.estimated() > 0) {
    add_remark(row, "~ " + counted(times.estimated(), "launch is", "launches are") +
                        " estimated from those that were sampled");
  }
}

}  // namespace gpuprofile::tool
