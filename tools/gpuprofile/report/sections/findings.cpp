// What the rules found.
#include "report/sections/section.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

void findings_text(const Report& report, TerminalText& out) {
  const std::span<const Finding> all = report.findings;
  if (all.empty()) return;
  out.heading("Findings");
  for (const Finding& finding : report.shown(all)) {
    const std::string stake =
        finding.at_stake_ns ? formatted("  {} at stake", time_text(*finding.at_stake_ns)) : "";
    out.line({{formatted("  {}", finding.code), Style::alert}, {stake, Style::strong}});
    out.paragraph({finding.text}, {"    "});
  }
  mention_rest(out, all.size(), report.top);
}

void findings_json(const Report& report, JsonWriter& out) {
  out.key("findings").objects(report.findings, [&](const Finding& finding) {
    JSON_MEMBERS(out, finding, code, text);
    if (finding.at_stake_ns) out.field("at_stake_ns", finding.at_stake_ns);
    if (!finding.job.empty()) out.field("job", finding.job);
    if (finding.rank) out.field("rank", finding.rank);
    if (!finding.kernel.empty()) out.field("kernel", finding.kernel);
  });
}

}  // namespace

const Section sections::findings = {.text = findings_text, .json = findings_json};

}  // namespace gpuprofile::tool
