// Graphs that were logged whole.
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

Row graph_row(const GraphSummary& graph, Total all_ns) {
  const Durations& times = graph.times;
  Row row{.name = graph.graph ? formatted("graph {}", *graph.graph) : "graphs, not told apart",
          .cells = {share_cell(ratio(times.total_ns(), all_ns)),
                    total_cell(times),
                    {grouped(times.count())},
                    time_cell(times.mean_ns()),
                    time_cell(times.percentile_ns(50)),
                    time_cell(times.percentile_ns(99))}};
  add_doubts(row, times);
  return row;
}

void graphs_text(const Report& report, TerminalText& out) {
  const auto& totals = report.profile.get<GraphTotals>();
  const auto graphs = totals.sorted();
  if (graphs.empty()) return;
  Table table{
      .title = "Whole graphs",
      .columns = {{"share", Align::left}, {"total"}, {"count"}, {"mean"}, {"p50"}, {"p99"}}};
  const Total all_ns = totals.total_ns();
  for (const GraphSummary* graph : graphs) {
    if (table.rows.size() < report.top) table.rows.push_back(graph_row(*graph, all_ns));
  }
  table.draw(out);
  mention_rest(out, graphs.size(), report.top);
}

void graphs_json(const Report& report, JsonWriter& out) {
  out.key("graphs").objects(report.profile.get<GraphTotals>().sorted(), [&](const auto* graph) {
    out.field("graph", graph->graph);
    write_durations(out, graph->times);
  });
}

}  // namespace

const Section sections::graphs = {.text = graphs_text, .json = graphs_json};

}  // namespace gpuprofile::tool
