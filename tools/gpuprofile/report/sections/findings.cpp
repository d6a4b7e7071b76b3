// What the rules found.
#include <algorithm>
#include <utility>

#include "report/sections/places.h"
#include "report/sections/section.h"
#include "report/views/view.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

void draw_source(const Places& places, const CodeLine& line, TerminalText& out) {
  const std::string source = places.source_of(line);
  if (source.empty()) return;
  const std::string_view file = places.short_file_of(line);
  out.line({{formatted("      {}:{}  ", file.substr(file.rfind('/') + 1), line.line), Style::faint},
            {source, Style::accent}});
}

std::vector<Cell> title_of(const Finding& finding) {
  const std::string stake =
      finding.at_stake_ns ? formatted("  {} at stake", time_text(*finding.at_stake_ns)) : "";
  return {{formatted("  {}", finding.code), Style::alert}, {stake, Style::strong}};
}

void draw_in_full(const Places& places, const Finding& finding, TerminalText& out) {
  out.line(title_of(finding));
  out.paragraph({finding.text}, {"    "});
  if (finding.where) draw_source(places, finding.where->line, out);
  if (finding.where && finding.where->library) draw_source(places, *finding.where->library, out);
}

void draw_in_one_line(const Places& places, const Finding& finding, TerminalText& out) {
  std::vector<Cell> cells = title_of(finding);
  std::string rest(finding.gist);
  const auto add = [&](const std::string& words) { rest += (rest.empty() ? "" : " ") + words; };
  if (!finding.where && !finding.kernel.empty()) add("in " + finding.kernel);
  if (finding.where) add("at " + places.label_of(finding.where->line));
  if (const auto& inner = finding.where ? finding.where->library : std::nullopt)
    add(formatted("({}:{})", places.short_file_of(*inner), inner->line));
  cells.push_back({"  " + rest, Style::faint});
  out.line(cells);
}

/// The first is whole, however long. The others are too, while they fit the first screen.
void findings_text(const Report& report, TerminalText& out) {
  constexpr size_t screen_lines = 24;
  constexpr size_t most_shown = 5;
  std::vector<const Finding*> causes;
  for (const Finding& finding : report.findings) {
    if (finding.follows_from.empty()) causes.push_back(&finding);
  }
  if (causes.empty()) return;
  const Places& places = report.profile.places();
  const size_t shown = std::min({causes.size(), most_shown, report.top});
  out.heading("Findings");
  const bool is_stuck = report.profile.processes().any([&](const ProcessSummary& each) {
    return !report.profile.get<UnfinishedWork>().of(each.id).empty();
  });
  size_t whole = 0;
  for (; whole < shown; ++whole) {
    TerminalText longer = out;
    draw_in_full(places, *causes[whole], longer);
    const size_t to_come = shown - whole - 1 + (whole + 1 < causes.size() ? 1 : 0);
    // Advice about speed can wait until the program gets to its end.
    const bool can_wait = causes[whole]->at_stake_ns && is_stuck;
    if (whole > 0 && (can_wait || longer.lines() + to_come > screen_lines)) break;
    out = std::move(longer);
  }
  for (size_t at = whole; at < shown; ++at) draw_in_one_line(places, *causes[at], out);
  if (whole < causes.size())
    out.line(
        {{formatted("  --by finding gives all {} in full", grouped(causes.size())), Style::faint}});
}

void findings_view(const Report& report, TerminalText& out) {
  out.heading(report.findings.empty() ? "No findings" : "Findings");
  for (const Finding& finding : report.shown(report.findings)) {
    draw_in_full(report.profile.places(), finding, out);
    if (!finding.follows_from.empty())
      out.line(
          {{formatted("    It has the same cause as {}.", finding.follows_from), Style::faint}});
  }
  mention_rest(out, report.findings.size(), report.top);
  sections::stacks.text(report, out);
}

void write_where(JsonWriter& out, const Place& where) {
  write_line(out, where.line);
  JSON_MEMBERS(out, where, backward, inferred);
  if (where.library) out.key("through").object([&] { write_line(out, *where.library); });
}

void findings_json(const Report& report, JsonWriter& out) {
  out.key("findings").objects(report.findings, [&](const Finding& finding) {
    JSON_MEMBERS(out, finding, code, text);
    if (finding.at_stake_ns) out.field("at_stake_ns", finding.at_stake_ns);
    if (!finding.job.empty()) out.field("job", finding.job);
    if (finding.rank) out.field("rank", finding.rank);
    if (!finding.ranks.empty()) out.key("ranks").list(finding.ranks);
    if (!finding.cause.empty()) out.field("cause", finding.cause);
    if (!finding.follows_from.empty()) out.field("follows_from", finding.follows_from);
    if (const std::optional<Instance>& example = finding.example) {
      out.key("example").object([&] {
        out.field("process", report.profile.processes()[example->process].index);
        JSON_MEMBERS(out, *example, start_ns, span_ns);
      });
    }
    if (!finding.kernel.empty()) out.field("kernel", finding.kernel);
    if (finding.where && finding.where->line.is_users())
      out.key("where").object([&] { write_where(out, *finding.where); });
    if (!finding.stack.empty()) write_frames(out.key("stack"), finding.stack);
    if (finding.threads.empty()) return;
    out.key("threads").objects(finding.threads, [&](const ThreadFrames& each) {
      out.field("thread", each.thread);
      write_frames(out.key("stack"), each.frames);
    });
  });
}

}  // namespace

const Section sections::findings = {.text = findings_text, .json = findings_json};
const Section views::finding = {.text = findings_view, .json = no_further_keys};

}  // namespace gpuprofile::tool
