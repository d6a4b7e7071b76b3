#include "report/report.h"

#include <algorithm>
#include <array>

#include "report/sections/section.h"
#include "report/views/view.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

struct Part {
  const Section* section;
  /// Its text is of the steady loop alone, where there is one. JSON is always of the whole run.
  bool leads_with_loop = false;
};

/// In the order in which they appear.
constexpr auto all_parts = std::to_array<Part>({
    {&sections::overview, true},
    {&sections::phases},
    {&sections::steps},
    {&sections::findings},
    {&sections::stacks},
    {&sections::classes, true},
    {&sections::lines, true},
    {&sections::idle, true},
    {&sections::gaps, true},
    {&sections::limits},
    {&sections::source},
    {&sections::kernels, true},
    {&sections::copies, true},
    {&sections::samples},
    {&sections::graphs, true},
    {&sections::ranks, true},
    {&sections::collectives, true},
    {&sections::outside},
    {&sections::memory},
    {&sections::health},
    {&sections::processes},
    {&sections::warnings},
    {&sections::missing},
    {&sections::inputs},
});

constexpr std::array view_table = {
    View{"kernel", &views::kernel},            //
    View{"finding", &views::finding},          //
    View{"line", &views::line},                //
    View{"operator", &views::torch_operator},  //
    View{"source", &views::source},            //
    View{"range", &views::range},              //
    View{"step", &views::step},                //
    View{"gap", &views::gap},                  //
    View{"memory", &views::memory},            //
    View{"rank", &views::rank},                //
    View{"job", &views::job},                  //
    View{"user", &views::user},                //
    View{"program", &views::program},          //
};

}  // namespace

std::vector<const KernelSummary*> Report::kernels() const {
  const auto& all = profile.get<KernelTotals>();
  if (!kernel_pattern.empty()) return all.matching(kernel_pattern);
  std::vector<const KernelSummary*> list;
  for (const KernelSummary& kernel : all.sorted()) list.push_back(&kernel);
  return list;
}

std::span<const View> all_views() { return view_table; }

const View* view_named(std::string_view name) {
  const auto* found = std::ranges::find(view_table, name, &View::name);
  return found == view_table.end() ? nullptr : found;
}

Option top_option() {
  return {.name = "--top",
          .value = "N",
          .help = formatted("Rows in each table of the report (default {})", Report::default_top)};
}

std::string report_text(const Report& report, bool colour) {
  TerminalText out(colour);
  if (report.view == nullptr) {
    const Report lead{.study = report.study,
                      .inputs = report.inputs,
                      .findings = {},
                      .top = report.top,
                      .profile = report.study.lead()};
    for (const auto& [section, leads] : all_parts) section->text(leads ? lead : report, out);
  } else {
    for (const Section* section : {&sections::overview, report.view->section, &sections::inputs})
      section->text(report, out);
  }
  return out.text();
}

void write_report(const Report& report, JsonWriter& out) {
  for (const Part& part : all_parts) part.section->json(report, out);
}

std::string report_json(const Report& report) {
  JsonWriter json;
  json.object([&] {
    write_report(report, json);
    if (report.view != nullptr) report.view->section->json(report, json);
  });
  return json.text();
}

}  // namespace gpuprofile::tool
