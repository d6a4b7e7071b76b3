// report --by operator
#include "analysis/lines/operator_totals.h"
#include "model/other_profilers.h"
#include "report/sections/times.h"
#include "report/views/view.h"
#include "text/columns.h"

namespace gpuprofile::tool {
namespace {

constexpr std::string_view how_to_get_operators = "Run the program with gpuprofile run --operators";

std::vector<Cell> operator_cells(const OriginWork& work, Total all_ns, bool doubted = false) {
  return {share_cell(ratio(work.gpu_ns, all_ns)),
          {about(doubted) + time_text(work.gpu_ns)},
          {grouped(work.count)}};
}

void add_operator_rows(Table& table, const OperatorTotal& total, Total all_ns) {
  constexpr size_t most_shapes = 3;
  constexpr size_t shapes_width = 58;
  table.rows.push_back(
      {total.name,
       operator_cells(total.work, all_ns, total.inferred_ns + total.work.estimated_ns > 0)});
  for (size_t count = 0; const auto& [shapes, work] : total.shapes) {
    if (count == most_shapes || (count > 0 && 100 * work.gpu_ns < all_ns)) break;
    ++count;
    Row& row = table.rows.emplace_back(
        Row{"  └ " + shortened(printable(shapes), shapes_width), operator_cells(work, all_ns)});
    for (Cell& cell : row.cells) cell.style = Style::faint;
  }
}

void operators_text(const Report& report, TerminalText& out) {
  const Operators operators = operators_of(report.profile);
  if (operators.rows.empty()) {
    out.gap();
    if (profiler_of(report.profile.processes()) == profilers::torch) {
      return out.paragraph(
          {"No operators: the trace has none around its launches. Record with "
           "ProfilerActivity.CPU among the activities."});
    }
    const bool is_summarised = report.profile.get<Timeline>().has_summaries();
    out.paragraph({formatted(
        "No operators: the log has none of PyTorch's ranges, and they cannot be inferred without "
        "the libtorch_cpu.so that ran. {}{}.",
        how_to_get_operators, is_summarised ? ", and with [log] detail = launches" : "")});
    return;
  }
  Table table{.title = "Operators", .columns = {{"share", Align::left}, {"GPU time"}, {"count"}}};
  const auto shown = report.shown(operators.rows);
  for (const OperatorTotal& total : shown) add_operator_rows(table, total, operators.total_ns);
  OriginWork more;
  for (const OperatorTotal& total : std::span(operators.rows).subspan(shown.size()))
    more += total.work;
  if (operators.rows.size() > shown.size()) {
    table.rows.push_back({formatted("({} more)", grouped(operators.rows.size() - shown.size())),
                          operator_cells(more, operators.total_ns)});
  }
  if (operators.rest.count > 0)
    table.rows.push_back({"(no operator)", operator_cells(operators.rest, operators.total_ns)});
  table.draw(out);

  Total inferred_ns = 0;
  for (const OperatorTotal& total : operators.rows) inferred_ns += total.inferred_ns;
  if (inferred_ns == 0) return;
  const std::string remedy =
      report.profile.get<OperatorRanges>().operators().empty()
          ? formatted("{} to read each launch's own, with shapes.", how_to_get_operators)
          : "Those launches have no ranges: gpuprofile run --operators covers only the thread that "
            "starts CUDA, and its backward passes.";
  out.paragraph({formatted("includes {} inferred from each kernel's first launch, though several "
                           "operators may share a kernel. {}",
                           time_text(inferred_ns), remedy),
                 Style::faint},
                {"  ~ ", Style::faint});
}

void operators_json(const Report& report, JsonWriter& out) {
  const Operators operators = operators_of(report.profile);
  out.key("operators").objects(operators.rows, [&](const OperatorTotal& total) {
    out.field("name", total.name);
    JSON_MEMBERS(out, total.work, gpu_ns, count, estimated_ns);
    out.field("inferred_ns", total.inferred_ns);
    out.key("shapes").objects(total.shapes, [&](const auto& each) {
      out.field("sizes", each.first);
      JSON_MEMBERS(out, each.second, gpu_ns, count);
    });
  });
  out.key("no_operator").object([&] { JSON_MEMBERS(out, operators.rest, gpu_ns, count); });
}

}  // namespace

const Section views::torch_operator = {.text = operators_text, .json = operators_json};

}  // namespace gpuprofile::tool
