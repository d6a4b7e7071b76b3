// The stacks of hangs and faults, which come after the first screen.
#include <algorithm>
#include <utility>

#include "report/sections/section.h"
#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

/// The innermost frame and the user's own, with a count in place of each run of others.
std::vector<std::string> outline_of(const Places& places, std::span<const CodeLine> frames) {
  constexpr size_t longest_outline = 10;
  std::vector<std::string> outline;
  size_t skipped = 0;
  const auto innermost = std::ranges::find_if_not(frames, &CodeLine::is_mark);
  for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
    const bool is_shown = frame <= innermost || frame->is_users() || frame->is_mark();
    if (!is_shown || outline.size() >= longest_outline) {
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
    out.line({{"    " + padded(std::exchange(title, ""), title_width), Style::faint}, {text}});
}

void draw_threads(const Report& report, const std::vector<ThreadFrames>& threads,
                  TerminalText& out) {
  for (const ThreadFrames& each : report.shown(threads)) {
    draw_stack(report.profile.places(),
               each.thread ? formatted("thread {}", *each.thread) : "a thread", each.frames, out);
  }
  mention_rest(out, threads.size(), report.top);
}

void stacks_text(const Report& report, TerminalText& out) {
  std::vector<const Finding*> drawn;
  for (const Finding& finding : report.findings) {
    if ((finding.stack.size() <= 1 && finding.threads.empty()) || drawn.size() == report.top)
      continue;
    if (drawn.empty()) out.heading("Stacks");
    out.line({{formatted("  {}", finding.code), Style::alert},
              {finding.rank ? formatted("  rank {}", *finding.rank) : ""},
              {finding.kernel.empty() ? "" : "  " + finding.kernel, Style::faint}});
    if (finding.stack.size() > 1) draw_stack(report.profile.places(), "stack", finding.stack, out);
    // A process that is stuck in several streams has a finding for each, all with the same threads.
    if (std::ranges::count(drawn, finding.threads, &Finding::threads) == 0)
      draw_threads(report, finding.threads, out);
    drawn.push_back(&finding);
  }
}

}  // namespace

const Section sections::stacks = {.text = stacks_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
