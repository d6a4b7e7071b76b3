// What the rules found.
#include <algorithm>
#include <utility>

#include "report/sections/places.h"
#include "report/sections/section.h"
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

/// The innermost frame and the user's own, with a count in place of each run of others.
std::vector<std::string> outline_of(const Places& places, std::span<const CodeLine> frames) {
  constexpr size_t most_lines = 10;
  std::vector<std::string> outline;
  size_t skipped = 0;
  const auto innermost = std::ranges::find_if_not(frames, &CodeLine::is_mark);
  for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
    const bool is_shown = frame <= innermost || frame->is_users() || frame->is_mark();
    if (!is_shown || outline.size() >= most_lines) {
      ++skipped;
      continue;
    }
    if (skipped > 0) outline.push_back("… " + counted(std::exchange(skipped, 0), "frame"));
    outline.push_back(frame->is_mark() ? formatted("[{}]", word_for(frame->kind))
                                       : places.label_of(*frame));
  }
  if (skipped > 0) outline.back() += formatted(" (and {})", counted(skipped, "outer frame"));
  return outline;
}

void draw_stack(const Places& places, std::string title, std::span<const CodeLine> frames,
                TerminalText& out) {
  constexpr size_t title_width = 15;
  for (const std::string& text : outline_of(places, frames))
    out.line({{"      " + padded(std::exchange(title, ""), title_width), Style::faint}, {text}});
}

void draw_threads(const Report& report, const std::vector<ThreadFrames>& threads,
                  TerminalText& out) {
  for (const ThreadFrames& each : report.shown(threads)) {
    draw_stack(report.profile.places(),
               each.thread ? formatted("thread {}", *each.thread) : "a thread", each.frames, out);
  }
  mention_rest(out, threads.size(), report.top);
}

void findings_text(const Report& report, TerminalText& out) {
  const std::span<const Finding> all = report.findings;
  if (all.empty()) return;
  const Places& places = report.profile.places();
  out.heading("Findings");
  std::vector<const Finding*> drawn;
  for (const Finding& finding : report.shown(all)) {
    const std::string stake =
        finding.at_stake_ns ? formatted("  {} at stake", time_text(*finding.at_stake_ns)) : "";
    out.line({{formatted("  {}", finding.code), Style::alert}, {stake, Style::strong}});
    out.paragraph({finding.text}, {"    "});
    if (finding.where) draw_source(places, finding.where->line, out);
    if (finding.where && finding.where->library) draw_source(places, *finding.where->library, out);
    if (finding.stack.size() > 1) draw_stack(places, "stack", finding.stack, out);
    // A process that is stuck in several streams has a finding for each, all with the same threads.
    if (std::ranges::count(drawn, finding.threads, &Finding::threads) == 0)
      draw_threads(report, finding.threads, out);
    drawn.push_back(&finding);
  }
  mention_rest(out, all.size(), report.top);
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

}  // namespace gpuprofile::tool
