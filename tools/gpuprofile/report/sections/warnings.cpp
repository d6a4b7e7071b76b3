// What the library warned of while the program ran.
#include "report/sections/section.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

void warnings_text(const Report& report, TerminalText& out) {
  const auto& counts = report.profile.get<Warnings>().counts();
  if (counts.empty()) return;
  out.heading("Warnings in the log");
  for (size_t shown = 0; const auto& [warning, count] : counts) {
    if (shown++ == report.top) break;
    const std::string repeats = count > 1 ? formatted(" ({} times)", grouped(count)) : "";
    out.paragraph({warning.text + repeats}, {formatted("  {}  ", warning.code), Style::alert});
  }
  mention_rest(out, counts.size(), report.top);
}

void warnings_json(const Report& report, JsonWriter& out) {
  out.key("warnings").objects(report.profile.get<Warnings>().counts(), [&](const auto& entry) {
    const auto& [warning, count] = entry;
    JSON_MEMBERS(out, warning, level, code, text);
    out.field("count", count);
  });
}

}  // namespace

const Section sections::warnings = {.text = warnings_text, .json = warnings_json};

}  // namespace gpuprofile::tool
