// The last lines: what was read, and what the figures lack.
#include "report/sections/section.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

void inputs_text(const Report& report, TerminalText& out) {
  const Inputs& inputs = report.inputs;
  out.gap();
  if (const Total lost = report.profile.processes().lost_records(); lost > 0) {
    out.paragraph({formatted("The figures lack {} lost while the program ran.",
                             counted(lost, "record that was", "records that were")),
                   Style::alert});
  }
  if (inputs.skipped_lines > 0) {
    out.paragraph({formatted("Skipped {}.", counted(inputs.skipped_lines, "torn or foreign line")),
                   Style::alert});
  }
  if (!inputs.problems.empty()) {
    out.paragraph({formatted("{} with reading, so the figures are not complete.",
                             counted(inputs.problems.size(), "problem")),
                   Style::alert});
    // stderr has them all, but a report that is saved or passed on does not come with it.
    out.paragraph({(inputs.problems.size() > 1 ? "The first: " : "") + inputs.problems.front()});
  }
  const size_t files = inputs.files.size();
  out.paragraph(
      {"Read " + (files == 1 ? inputs.files.front() : counted(files, "log")), Style::faint});
}

void inputs_json(const Report& report, JsonWriter& out) {
  out.field("skipped_lines", report.inputs.skipped_lines);
  out.key("read_problems").list(report.inputs.problems);
}

}  // namespace

const Section sections::inputs = {.text = inputs_text, .json = inputs_json};

}  // namespace gpuprofile::tool
