// Graphs that were logged whole.
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

Row graph_row(const GraphSummary& graph, Total all_ns) {
  Row row{.name = graph.graph ? formatted("graph {}", *graph.graph) : "graphs, not told apart",
          .cells = time_cells(graph.times, all_ns)};
  add_doubts(row, graph.times);
  return row;
}

void graphs_text(const Report& report, TerminalText& out) {
  const auto& totals = report.profile.get<GraphTotals>();
  Table table{
      .title = "Whole graphs",
      .columns = {{"share", Align::left}, {"total"}, {"count"}, {"mean"}, {"p50"}, {"p99"}}};
  const Total all_ns = totals.total_ns();
  draw_top(report, out, table, totals.sorted(),
           [&](const GraphSummary* graph) { return graph_row(*graph, all_ns); });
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
