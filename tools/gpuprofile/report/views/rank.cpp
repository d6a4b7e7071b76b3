// report --by rank
#include <algorithm>

#include "report/sections/ranks.h"
#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

void each_run_text(const Report& report, TerminalText& out) {
  const std::vector<Run> runs = runs_of(report.profile.processes());
  const size_t shown = std::min(runs.size(), report.top);
  sections::findings.text(report, out);
  for (const Run& run : std::span(runs).first(shown)) draw_ranks(report, run, out);
  if (shown == runs.size()) return;
  out.gap();
  out.line(
      {{counted(runs.size() - shown, "more run") + ", which --top or --json shows", Style::faint}});
}

}  // namespace

const Section views::rank = {.text = each_run_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
