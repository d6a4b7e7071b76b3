#include "report/sections/times.h"

namespace gpuprofile::tool {

Cell total_cell(const Durations& times) {
  if (!times.max_ns()) return {"-"};
  return {about(times.estimated() > 0) + time_text(times.total_ns())};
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
