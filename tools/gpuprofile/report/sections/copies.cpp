// Copies and memsets, with their bandwidth.
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

Row copy_row(const CopySummary& copy, Total all_ns) {
  const std::optional<double> rate = copy.bytes_per_second();
  Row row{.name = copy.name,
          .cells = {share_cell(ratio(copy.times.total_ns(), all_ns)),
                    total_cell(copy.times),
                    {grouped(copy.times.count())},
                    time_cell(copy.times.mean_ns()),
                    {copy.bytes ? bytes_text(*copy.bytes) : "-"},
                    {rate ? bandwidth_text(*rate) : "-"}}};
  add_doubts(row, copy.times);
  return row;
}

void copies_text(const Report& report, TerminalText& out) {
  const auto& totals = report.profile.get<CopyTotals>();
  const auto copies = totals.sorted();
  if (copies.empty()) return;
  Table table{
      .title = "Copies",
      .columns = {{"share", Align::left}, {"total"}, {"count"}, {"mean"}, {"size"}, {"bandwidth"}}};
  for (const CopySummary* copy : copies) {
    if (table.rows.size() < report.top) table.rows.push_back(copy_row(*copy, totals.total_ns()));
  }
  table.draw(out);
  mention_rest(out, copies.size(), report.top);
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
