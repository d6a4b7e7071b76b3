// Why the GPU was idle, and its longest gaps.
#include <algorithm>

#include "analysis/blind_spots.h"
#include "analysis/lines/line_totals.h"
#include "analysis/moment_text.h"
#include "report/sections/causes.h"
#include "report/sections/places.h"
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "report/views/view.h"
#include "text/brief_names.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t most_lines = 3;
constexpr size_t name_width = 30;

void causes_text(const Report& report, TerminalText& out) {
  const IdleTime& idle = report.profile.get<Timeline>().idle();
  const Total all_ns = idle.totals().total();
  if (all_ns == 0) return;
  const std::string mark = about(report.profile.get<RankWork>().estimated());
  Table table{
      .title = (idle.unseen_ns() > 0 ? "Idle or unknown " : "Idle ") + mark + time_text(all_ns),
      .columns = {{"share", Align::left}, {"total"}, {"", Align::left, 64}}};
  for (const Cause cause : causes_by_time(idle.totals())) {
    std::string meaning(row_of(cause).meaning);
    if (cause == Cause::launch && 2 * idle.queued_ns() > idle.totals()[cause])
      meaning = formatted("between launches; for {} the next was queued, and waited",
                          time_text(idle.queued_ns()));
    if (cause == Cause::unknown && 2 * idle.unseen_ns() > idle.totals()[cause])
      meaning = "the GPU may have run work that has no record";
    table.rows.push_back({.name = std::string(name_of(cause)),
                          .cells = {share_cell(ratio(idle.totals()[cause], all_ns)),
                                    {mark + time_text(idle.totals()[cause])},
                                    {meaning, Style::faint}}});
    if (cause != Cause::launch && cause != Cause::unknown && 10 * idle.totals()[cause] >= all_ns) {
      add_line_remarks(table.rows.back(), report.profile.places(),
                       lines_of_cause(report.profile, cause),
                       cause == Cause::host ? most_lines : 1);
    }
  }
  if (const std::string_view doubt = doubt_about_gaps(report.study.whole); !doubt.empty())
    add_remark(table.rows.back(), formatted("{}, so not all of this is the program's own", doubt));
  table.draw(out);
}

void causes_json(const Report& report, JsonWriter& out) {
  const IdleTime& idle = report.profile.get<Timeline>().idle();
  out.key("idle").objects(causes_by_time(idle.totals()), [&](Cause cause) {
    out.field("cause", name_of(cause));
    out.field("total_ns", idle.totals()[cause]);
    if (cause == Cause::launch) out.field("queued_ns", idle.queued_ns());
    if (cause == Cause::unknown) out.field("unseen_ns", idle.unseen_ns());
  });
}

/// Equal gaps of several processes are in the order of those, which that of the lines cannot
/// change.
std::vector<Gap> longest_gaps(const Profile& profile) {
  const std::span longest = profile.get<Timeline>().idle().longest();
  std::vector<Gap> gaps(longest.begin(), longest.end());
  std::ranges::stable_sort(gaps, {}, [&](const Gap& gap) {
    return std::tuple(-gap.length_ns, gap.start_ns, profile.processes()[gap.after.process].index);
  });
  return gaps;
}

/// Empty unless a call is the gap's main cause.
std::string call_in(const Gap& gap, const Names& names) {
  const std::optional<NameId> call = gap.main_call();
  return call ? names[*call].text : "";
}

/// The lines that caused the gap, or else those on either side of it.
void add_gap_lines(Row& row, const Places& places, const Gap& gap) {
  const size_t remarks = row.details.size();
  add_line_remarks(row, places, lines_of_gap(places, gap), most_lines);
  if (row.details.size() > remarks) return;
  for (const auto& [word, work] :
       {std::pair("after", &gap.before), std::pair("before", &gap.after)}) {
    if (const std::string line = line_text_of(places, work->origin); !line.empty())
      add_long_remark(row, formatted("{} the launch at {}", word, line));
  }
}

Row gap_row(const Gap& gap, const Profile& profile) {
  const auto name = [&](const Event& work) {
    return Cell{brief_names({profile.names()[work.name].text}, name_width).front()};
  };
  Row row{.name = time_text(gap.length_ns),
          .cells = {{moment_text(profile, gap.after.process, gap.start_ns)},
                    {std::string(name_of(gap.causes.largest()))},
                    name(gap.before),
                    name(gap.after)}};
  std::string remark = call_in(gap, profile.names());
  const auto add = [&](const std::string& part) { remark += (remark.empty() ? "" : ", ") + part; };
  if (gap.queued) add("already queued");
  if (gap.range != RangeTree::root) add("in range " + profile.ranges().path_text(gap.range));
  if (profile.processes().without_helpers() > 1)
    add(profile.processes()[gap.after.process].label());
  if (!remark.empty()) add_remark(row, remark);
  add_gap_lines(row, profile.places(), gap);
  return row;
}

void draw_gaps(const Report& report, TerminalText& out, size_t rows, Total shortest_ns) {
  Table table{.title = "Longest gaps",
              .columns = {{"at"},
                          {"cause", Align::left},
                          {"after", Align::left, name_width},
                          {"before", Align::left, name_width}}};
  for (const Gap& gap : longest_gaps(report.profile)) {
    if (table.rows.size() < rows && gap.length_ns >= shortest_ns)
      table.rows.push_back(gap_row(gap, report.profile));
  }
  if (!table.rows.empty()) table.draw(out);
}

void gaps_text(const Report& report, TerminalText& out) {
  draw_gaps(report, out, std::min<size_t>(report.top, 3), longest_launch_ns);
}

void gaps_json(const Report& report, JsonWriter& out) {
  const Names& names = report.profile.names();
  out.key("gaps").objects(longest_gaps(report.profile), [&](const Gap& gap) {
    write_whose(out, report.profile.processes()[gap.after.process]);
    out.field("device", int64_t{gap.after.device});
    out.field("start_ns", gap.start_ns);
    out.field("idle_ns", gap.length_ns);
    out.field("cause", name_of(gap.causes.largest()));
    out.text_or_null("call", call_in(gap, names));
    out.field("previous", names[gap.before.name].text);
    out.field("next", names[gap.after.name].text);
    write_path(out, report.profile.ranges(), gap.range);
    const Places& places = report.profile.places();
    write_line_of(out, "previous_line", places, gap.before.origin);
    write_line_of(out, "next_line", places, gap.after.origin);
    const Lines lines = lines_of_gap(places, gap);
    out.key("lines").objects(lines.rows, [&](const LineCost& row) {
      write_owned_line(out, row.line);
      out.field("idle_ns", row.cost.ns);
      out.field("share", ratio(row.cost.ns, lines.total.ns));
    });
  });
}

void gaps_view_text(const Report& report, TerminalText& out) {
  causes_text(report, out);
  draw_gaps(report, out, report.top, 0);
}

}  // namespace

const Section sections::idle = {.text = causes_text, .json = causes_json};
const Section sections::gaps = {.text = gaps_text, .json = gaps_json};
const Section views::gap = {.text = gaps_view_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
