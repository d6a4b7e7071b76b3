#include "top/live_screen.h"

#include <algorithm>
#include <span>

#include "analysis/collectives/hang_text.h"
#include "report/sections/times.h"
#include "text/columns.h"
#include "text/formatted.h"
#include "text/strip.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

using ScreenLine = std::vector<Cell>;
using ScreenLines = std::vector<ScreenLine>;
using Seconds = std::vector<UseOfSeconds>;

constexpr size_t figure_width = 10;
/// Narrower screens drop columns, so that names keep their room.
constexpr size_t width_for_all_columns = 60;
constexpr size_t width_for_two_figures = 40;
/// Three heartbeats.
constexpr int64_t silent_after_ns = 30 * one_second_ns;

struct ProcessRow {
  const ProcessSummary* summary = nullptr;
  Cell state;
  Seconds use;
};

UseOfSeconds recent_part(const Seconds& seconds) {
  UseOfSeconds sum;
  for (const UseOfSeconds& use : std::span(seconds).last(LiveJob::recent_seconds)) sum.add(use);
  return sum;
}

ScreenLine strip_of_last(const Seconds& seconds, size_t count) {
  std::vector<double> shares;
  for (const UseOfSeconds& use : std::span(seconds).last(count)) shares.push_back(use.share());
  return {{" ▕", Style::faint}, {strip(shares), Style::accent}, {"▏", Style::faint}};
}

Cell figure(std::string text, Style style = Style::plain) {
  return {padded(std::move(text), figure_width, Align::right), style};
}

Total age_ns(const LiveScreen& screen, const ProcessSummary& summary, OptionalInt time_ns) {
  if (!summary.process.epoch_ns) return 0;
  return Total{screen.now_ns} - *summary.process.epoch_ns - time_ns.value_or(0);
}

Cell state_of(const LiveScreen& screen, const ProcessSummary& summary) {
  const LiveProcess& live = screen.job[summary.id];
  for (const auto reason : {UnfinishedReason::fault, UnfinishedReason::stalled}) {
    const auto has_it = [&](const auto& known) { return known.second.reason == reason; };
    if (std::ranges::any_of(live.stuck, has_it))
      return {std::string(word_for(reason)), Style::alert};
  }
  if (summary.end) return {"ended", Style::faint};
  const Total quiet_ns = age_ns(screen, summary, summary.last_seen_ns);
  const bool silent = quiet_ns > std::max<Total>(silent_after_ns, Total{3} * live.interval_ns);
  return silent && !screen.behind ? Cell{"silent", Style::alert} : Cell{"running"};
}

/// Those in trouble first and those that have ended last, since not all may fit.
std::vector<ProcessRow> process_rows(const LiveScreen& screen) {
  const int64_t latest = screen.job.latest_second();
  std::map<Style, std::vector<ProcessRow>> by_state;
  for (const ProcessSummary* summary : screen.job.processes().sorted()) {
    const Cell state = state_of(screen, *summary);
    by_state[state.style].push_back(
        {summary, state, screen.job.use_of(summary->id, latest, RecentUse::kept_seconds)});
  }
  std::vector<ProcessRow> rows;
  for (const Style style : {Style::alert, Style::plain, Style::faint})
    std::ranges::move(by_state[style], std::back_inserter(rows));
  return rows;
}

ScreenLines headline(const LiveScreen& screen, const std::vector<ProcessRow>& rows, size_t width) {
  if (rows.empty()) return {{{"Waiting for a log to begin.", Style::strong}}};
  Seconds all(RecentUse::kept_seconds);
  std::map<std::string, int64_t> states;
  for (const ProcessRow& row : rows) {
    ++states[row.state.text];
    for (size_t at = 0; at < all.size(); ++at) all[at].add(row.use[at]);
  }
  const UseOfSeconds recent = recent_part(all);
  const std::string when =
      width < width_for_all_columns ? "" : formatted(" in the last {} s", LiveJob::recent_seconds);
  ScreenLine first = {{recent.known_ns == 0
                           ? "No work on a GPU yet"
                           : formatted("GPU busy {}{}{}", about(screen.job.estimated()),
                                       percent_text(recent.share()), when),
                       Style::strong}};
  for (const auto& [state, count] : states) first.push_back({formatted("  {} {}", count, state)});
  if (screen.behind) first.push_back({"  catching up", Style::alert});
  if (screen.job.processes().simulated()) first.push_back({"  simulated", Style::alert});

  const size_t seconds = width - figure_width;
  ScreenLine second = strip_of_last(all, seconds);
  second.insert(second.begin(), {formatted("-{} s", seconds), Style::faint});
  return {first, second};
}

Hangs hangs_of(const LiveJob& job) {
  return hangs_among(job.processes().sorted(), job.standings(), [&](ProcessId process) {
    std::vector<Stuck> all;
    for (const auto& [launch, stuck] : job[process].stuck) all.push_back(stuck);
    return all;
  });
}

ScreenLines alerts(const LiveScreen& screen, const std::vector<ProcessRow>& rows) {
  ScreenLines lines;
  const auto add = [&](const std::string& word, std::string text) {
    lines.push_back({{word + "  ", Style::alert}, {std::move(text)}});
  };
  const LiveJob& job = screen.job;
  const Hangs hangs = hangs_of(job);
  for (const Mismatch& each : hangs.mismatches)
    add("mismatched_collective", sentence_about(each, job.processes(), job.standings()));
  for (const NoShow& each : hangs.no_shows)
    add("never_arrived", sentence_about(each, job.processes(), job.standings()));
  for (const auto& [summary, state, use] : rows) {
    for (const auto& [launch, stuck] : screen.job[summary->id].stuck) {
      if (stuck.reason == UnfinishedReason::exit) continue;
      const Total ago_ns = stuck.launch_ns ? age_ns(screen, *summary, stuck.launch_ns) : 0;
      add(std::string(word_for(stuck.reason)),
          formatted("{}{}{}: {}", stuck.name, stuck.range.empty() ? "" : " in " + stuck.range,
                    ago_ns > 0 ? ", launched " + time_text(ago_ns) + " ago" : "",
                    summary->label()));
    }
    if (state.text != "silent") continue;
    add(state.text,
        formatted("no line for {}: {}", time_text(age_ns(screen, *summary, summary->last_seen_ns)),
                  summary->label()));
  }
  for (const std::string& problem : screen.problems) add("file", problem);
  for (const auto& [warning, count] : screen.job.warnings().counts())
    add(warning.code, warning.text);
  return lines;
}

/// For a table whose lines have a name, two figures and then the rest.
ScreenLines without_spare_columns(ScreenLines lines, size_t width) {
  if (width >= width_for_all_columns) return lines;
  for (ScreenLine& line : lines) line.resize(width < width_for_two_figures ? 2 : 3);
  return lines;
}

/// What the figures leave for names, where `rest` is the width of the columns after the second.
size_t room_for_names(size_t width, size_t rest) {
  if (width < width_for_two_figures) return width - figure_width;
  return width - (2 * figure_width) - (width < width_for_all_columns ? 0 : rest);
}

ScreenLines process_table(const std::vector<ProcessRow>& rows, size_t width) {
  if (rows.empty()) return {};
  size_t names = figure_width;
  for (const ProcessRow& row : rows)
    names = std::max(names, width_of(printable(row.summary->label())) + 2);
  names = std::min(names, room_for_names(width, width * 2 / 5));
  const size_t seconds = width - std::min(width, names + (2 * figure_width) + 3);

  ScreenLines lines = {{{padded("Processes", names), Style::strong},
                        figure("state", Style::faint),
                        figure("busy", Style::faint),
                        {formatted("  -{} s", seconds), Style::faint}}};
  for (const auto& [summary, state, use] : rows) {
    const UseOfSeconds recent = recent_part(use);
    ScreenLine& line = lines.emplace_back(strip_of_last(use, seconds));
    line.insert(line.begin(), {{padded("  " + summary->label(), names)},
                               figure(state.text, state.style),
                               figure(recent.known_ns > 0 ? percent_text(recent.share()) : "-")});
  }
  return without_spare_columns(std::move(lines), width);
}

ScreenLines work_table(const std::vector<LiveWork>& list, size_t width) {
  if (list.empty()) return {};
  constexpr size_t count_width = 14;
  const size_t names = room_for_names(width, count_width);
  Total recent_ns = 0;
  for (const LiveWork& work : list) recent_ns += work.recent_ns;

  const std::string title = "Kernels and copies";
  ScreenLines lines = {{{padded(names < title.size() ? "Kernels" : title, names), Style::strong},
                        figure(formatted("last {} s", LiveJob::recent_seconds), Style::faint),
                        figure("total", Style::faint),
                        {padded("count", count_width, Align::right), Style::faint}}};
  for (const LiveWork& work : list) {
    lines.push_back({{padded("  " + std::string(work.name), names)},
                     figure(percent_text(ratio(work.recent_ns, recent_ns)), Style::accent),
                     figure(about(work.estimated) + time_text(work.total_ns)),
                     {padded(grouped(work.count), count_width, Align::right)}});
  }
  return without_spare_columns(std::move(lines), width);
}

/// Cuts `part` to `room` lines. Its first entry goes last: after the count of the rest, and after
/// its `titles`.
ScreenLines cut_to(size_t room, ScreenLines part, size_t titles) {
  if (part.size() <= room) return part;
  if (room > titles + 1)
    part[room - 1] = {{formatted("  and {} more", grouped(part.size() - room + 1)), Style::faint}};
  if (room == 1 && titles > 0) part.front() = part.at(titles);
  part.resize(room);
  return part;
}

ScreenLine fitted(const ScreenLine& line, size_t room) {
  ScreenLine cells;
  for (const auto& [text, style] : line) {
    if (room == 0) break;
    cells.push_back({shortened(printable(text), room), style});
    room -= std::min(room, width_of(cells.back().text));
  }
  return cells;
}

}  // namespace

std::string live_text(const LiveScreen& screen, bool colour) {
  // A narrower screen gets the left of this.
  constexpr size_t least_width = 20;
  constexpr size_t rows_for_gaps = 20;
  const size_t width = std::clamp(screen.size.columns, least_width, TerminalText::width);
  const std::vector<ProcessRow> rows = process_rows(screen);

  ScreenLines lines = headline(screen, rows, width);
  const auto append = [&](ScreenLines part, size_t titles, size_t divisor) {
    if (part.empty()) return;
    const size_t gap = screen.size.rows < rows_for_gaps ? 0 : 1;
    const size_t room = screen.size.rows - std::min(screen.size.rows, lines.size());
    lines.resize(lines.size() + gap);
    std::ranges::move(cut_to(((room + divisor - 1) / divisor) - gap, std::move(part), titles),
                      std::back_inserter(lines));
  };
  append(alerts(screen, rows), 0, 2);
  append(process_table(rows, width), 1, 2);
  append(work_table(screen.job.busiest(), width), 1, 1);
  lines.resize(std::min(lines.size(), screen.size.rows));

  TerminalText out(colour);
  for (const ScreenLine& line : lines) out.line(fitted(line, screen.size.columns));
  return out.text();
}

}  // namespace gpuprofile::tool
