// The lines of code that took the most GPU time. Also report --by line.
#include <algorithm>

#include "analysis/blind_spots.h"
#include "analysis/lines/line_totals.h"
#include "model/other_profilers.h"
#include "report/sections/causes.h"
#include "report/sections/places.h"
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

/// How one of the two tables measures a line.
struct Measure {
  Total (*ns_of)(const Cost&);
  std::vector<Cell> (*cells_of)(const Cost&, const Cost& total);
};

constexpr Measure by_gpu_time{
    .ns_of = [](const Cost& cost) { return cost.ns; },
    .cells_of = [](const Cost& cost, const Cost& total) -> std::vector<Cell> {
      return {share_cell(ratio(cost.ns, total.ns)),
              {about(cost.inferred_ns + cost.estimated_ns > 0) + time_text(cost.ns)},
              {grouped(cost.count)},
              {cost.backward_ns > 0 ? percent_text(ratio(cost.backward_ns, cost.ns)) : ""}};
    }};

constexpr Measure by_idle_time{
    .ns_of = [](const Cost& cost) { return cost.idle.total(); },
    .cells_of = [](const Cost& cost, const Cost& total) -> std::vector<Cell> {
      const Cause cause = cost.idle.largest();
      const bool is_next = cause == Cause::host && 2 * cost.sampled_ns < cost.idle[cause];
      return {share_cell(ratio(cost.idle.total(), total.idle.total())),
              {about(cost.inferred_idle_ns > 0) + time_text(cost.idle.total())},
              {std::string(name_of(cause)) + (is_next ? ", before it" : "")}};
    }};

/// Those that have any time, descending.
std::vector<const LineCost*> ranked(const std::vector<LineCost>& rows, const Measure& measure) {
  std::vector<const LineCost*> list;
  for (const LineCost& row : rows) {
    if (measure.ns_of(row.cost) > 0) list.push_back(&row);
  }
  std::ranges::stable_sort(list, {},
                           [&](const LineCost* row) { return -measure.ns_of(row->cost); });
  return list;
}

/// Of the libraries' lines inside a row, when the table has room for `top` rows.
std::vector<const LineCost*> worth_showing_inside(const LineCost& row, const Cost& total,
                                                  const Measure& measure, size_t top) {
  constexpr size_t usual_most = 3;
  // Asking for more rows is asking for the small ones too.
  const bool wants_all = top > Report::default_top;
  // A line that runs a whole framework has nearly all the time, and says little by itself.
  const bool runs_all = ratio(measure.ns_of(row.cost), measure.ns_of(total)) > 0.9;
  std::vector<const LineCost*> inside = ranked(row.inside, measure);
  inside.resize(std::min(inside.size(), wants_all || runs_all ? top : usual_most));
  std::erase_if(inside, [&](const LineCost* inner) {
    const Total ns = measure.ns_of(inner->cost);
    return !wants_all && 2 * ns <= measure.ns_of(row.cost) && 50 * ns < measure.ns_of(total);
  });
  return inside;
}

void draw_lines(const Report& report, TerminalText& out, Table table, const Lines& lines,
                const Measure& measure, size_t most) {
  const Places& places = report.profile.places();
  const std::vector<const LineCost*> all = ranked(lines.rows, measure);
  if (all.empty()) return;
  const auto shown = std::span(all).first(std::min(all.size(), most));
  for (const LineCost* row : shown) {
    table.rows.push_back(row_for_line(places, row->line, measure.cells_of(row->cost, lines.total)));
    for (const LineCost* inner : worth_showing_inside(*row, lines.total, measure, most)) {
      table.rows.push_back(
          row_for_line_inside(places, inner->line, measure.cells_of(inner->cost, lines.total)));
    }
  }
  Cost more;
  for (const LineCost* row : std::span(all).subspan(shown.size())) more += row->cost;
  if (all.size() > shown.size()) {
    table.rows.push_back({formatted("({} more)", grouped(all.size() - shown.size())),
                          measure.cells_of(more, lines.total)});
  }
  if (measure.ns_of(lines.rest) > 0)
    table.rows.push_back({"(no line)", measure.cells_of(lines.rest, lines.total)});
  table.draw(out);
}

void draw_gpu_time(const Report& report, TerminalText& out, const Lines& lines, size_t most) {
  const Cost& total = lines.total;
  draw_lines(report, out,
             {.title = "Lines",
              .columns = {{"share", Align::left},
                          {"GPU time"},
                          {"count"},
                          {total.backward_ns > 0 ? "backward" : ""}}},
             lines, by_gpu_time, most);
  if (total.inferred_ns > 0) {
    out.paragraph(
        {formatted("includes {} whose line is inferred: {}", time_text(total.inferred_ns),
                   report.profile.stacks().has_python_frames()
                       ? "it was not read at the launch, and is only the likeliest"
                       : "it is that of the kernel's other launches. [trace] stacks = all "
                         "reads each launch's own"),
         Style::faint},
        {"  ~ ", Style::faint});
  }
  if (total.estimated_ns > lines.rest.estimated_ns)
    out.line({{"  ~ estimated from the launches that were sampled", Style::faint}});
}

// A native program's lines are under its kernels already.
void top_lines_text(const Report& report, TerminalText& out) {
  constexpr size_t most = 5;
  if (!report.profile.stacks().has_python_frames()) return;
  const Lines lines = lines_of(report.profile);
  const size_t worth_a_row = std::ranges::count_if(
      lines.rows, [&](const LineCost& row) { return 100 * row.cost.ns >= lines.total.ns; });
  draw_gpu_time(report, out, lines, std::min({std::max<size_t>(worth_a_row, 1), report.top, most}));
}

void lines_view(const Report& report, TerminalText& out) {
  const Lines lines = lines_of(report.profile);
  draw_gpu_time(report, out, lines, report.top);
  draw_lines(report, out,
             {.title = "Idle time by line",
              .columns = {{"share", Align::left}, {"idle"}, {"mostly", Align::left}}},
             lines, by_idle_time, report.top);
  const bool are_functions = profiler_of(report.profile.processes()) == profilers::torch;
  if (!lines.rows.empty() && 20 * lines.rest.ns <= lines.total.ns && !are_functions) return;
  out.gap();
  if (lines.rows.empty()) out.paragraph({"No lines: no stack in the log leads to one."});
  for (const BlindSpot& spot : blind_spots_of(report.profile)) {
    if (spot.is_about_lines) out.paragraph({spot.text, Style::faint});
  }
}

void write_cost(JsonWriter& out, const Cost& cost) {
  out.field("gpu_ns", cost.ns);
  out.field("count", cost.count);
  out.field("idle_ns", cost.idle.total());
}

void lines_json(const Report& report, JsonWriter& out) {
  const Lines lines = lines_of(report.profile);
  out.key("lines").objects(lines.rows, [&](const LineCost& row) {
    write_owned_line(out, row.line);
    out.text_or_null("source",
                     report.with_source ? report.profile.places().source_of(row.line) : "");
    write_cost(out, row.cost);
    JSON_MEMBERS(out, row.cost, backward_ns, inferred_ns, estimated_ns, inferred_idle_ns,
                 sampled_ns);
    out.key("idle").objects(causes_by_time(row.cost.idle), [&](Cause cause) {
      out.field("cause", name_of(cause));
      out.field("total_ns", row.cost.idle[cause]);
    });
    out.key("through").objects(row.inside, [&](const LineCost& inner) {
      write_line(out, inner.line);
      write_cost(out, inner.cost);
    });
  });
  out.key("no_line").object([&] { write_cost(out, lines.rest); });
}

}  // namespace

const Section sections::lines = {.text = top_lines_text, .json = lines_json};
const Section views::line = {.text = lines_view, .json = no_further_keys};

}  // namespace gpuprofile::tool
