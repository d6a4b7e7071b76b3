#include "report/report.h"

#include <array>

#include "report/sections/section.h"
#include "report/views/view.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// In the order in which they appear.
constexpr std::array all_sections = {
    &sections::overview,   //
    &sections::steps,      //
    &sections::findings,   //
    &sections::idle,       //
    &sections::gaps,       //
    &sections::limits,     //
    &sections::kernels,    //
    &sections::copies,     //
    &sections::samples,    //
    &sections::graphs,     //
    &sections::ranks,      //
    &sections::memory,     //
    &sections::health,     //
    &sections::processes,  //
    &sections::warnings,   //
    &sections::missing,    //
    &sections::inputs,     //
};

}  // namespace

Option top_option() {
  return {.name = "--top",
          .value = "N",
          .help = formatted("Rows in each table of the report (default {})", Report::default_top)};
}

std::string report_text(const Report& report, bool colour) {
  TerminalText out(colour);
  if (report.view == nullptr) {
    for (const Section* section : all_sections) section->text(report, out);
  } else {
    for (const Section* section : {&sections::overview, report.view->section, &sections::inputs})
      section->text(report, out);
  }
  return out.text();
}

std::string report_json(const Report& report) {
  JsonWriter json;
  json.object([&] {
    for (const Section* section : all_sections) section->json(report, json);
    if (report.view != nullptr) report.view->section->json(report, json);
  });
  return json.text();
}

}  // namespace gpuprofile::tool
