// Copies and memsets, with their bandwidth.
#include "report/sections/section.h"
#include "report/sections/times.h"

namespace gpuprofile::tool {
namespace {

Row copy_row(const CopySummary& copy, Total all_ns) {
  const std::optional<double> rate = copy.bytes_per_second();
  Row row{.name = copy.name, .cells = time_cells(copy.times, all_ns)};
  // In place of the percentiles.
  row.cells.end()[-2] = {copy.bytes ? bytes_text(*copy.bytes) : "-"};
  row.cells.back() = {rate ? bandwidth_text(*rate) : "-"};
  add_doubts(row, copy.times);
  return row;
}

void copies_text(const Report& report, TerminalText& out) {
  const auto& totals = report.profile.get<CopyTotals>();
  Table table{
      .title = "Copies",
      .columns = {{"share", Align::left}, {"total"}, {"count"}, {"mean"}, {"size"}, {"bandwidth"}}};
  draw_top(report, out, table, totals.sorted(),
           [&](const CopySummary* copy) { return copy_row(*copy, totals.total_ns()); });
}

void copies_json(const Report& report, JsonWriter& out) {
  out.key("copies").objects(report.profile.get<CopyTotals>().sorted(), [&](const auto* copy) {
    out.field("name", copy->name);
    write_durations(out, copy->times);
    out.field("bytes", copy->bytes);
    out.field("bytes_per_second", copy->bytes_per_second());
  });
}

}  // namespace

const Section sections::copies = {.text = copies_text, .json = copies_json};

}  // namespace gpuprofile::tool
