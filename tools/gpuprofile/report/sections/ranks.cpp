// The ranks of each run side by side, and how their hosts' clocks differ. Also report --by rank.
#include "report/sections/ranks.h"

#include <algorithm>

#include "analysis/cluster/clocks.h"
#include "analysis/cluster/rank_time.h"
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "report/views/view.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

using TimedRank = std::pair<const ProcessSummary*, RankTime>;

Row rank_row(const Profile& profile, const TimedRank& rank) {
  const auto& [summary, time] = rank;
  if (!has_timeline(profile, summary->id)) return {.name = summary->label(), .cells = {{"-"}}};
  const std::string mark = about(profile.get<RankWork>().of(summary->id).estimated);
  const Usage usage = profile.get<BusyTime>().of(summary->id);
  return {.name = summary->label(),
          .cells = {share_cell(ratio(time.compute_ns, usage.span_ns)),
                    {mark + time_text(time.compute_ns)},
                    {mark + time_text(time.communication_ns)},
                    {time.overlap_ns ? time_text(*time.overlap_ns) : "-"},
                    {mark + time_text(time.idle_ns)},
                    {trouble_of(*summary), Style::alert}}};
}

/// By rank. If not all fit, those that computed longest, for whom the others wait.
std::vector<TimedRank> ranks_shown(const Report& report, const Run& run) {
  std::vector<TimedRank> ranks;
  ranks.reserve(run.members.size());
  for (const ProcessSummary* summary : run.members) {
    ranks.emplace_back(summary, rank_time_of(report.profile, summary->id));
  }
  if (ranks.size() <= report.top) return ranks;
  std::ranges::sort(ranks, {}, [](const TimedRank& rank) {
    return std::pair(-rank.second.compute_ns, std::tie(rank.first->process.rank, rank.first->proc));
  });
  ranks.resize(report.top);
  return ranks;
}

std::string clocks_text(const std::vector<HostClock>& clocks) {
  const auto others = std::span(clocks).subspan(1);
  const auto unknown =
      std::ranges::count_if(others, [](const HostClock& clock) { return !clock.offset_ns; });
  const auto distance = [](const HostClock& clock) {
    return clock.offset_ns ? std::max<Total>(*clock.offset_ns, -Total{*clock.offset_ns}) : -1;
  };
  const HostClock& furthest = *std::ranges::max_element(others, {}, distance);
  std::string text;
  if (furthest.offset_ns) {
    text = formatted("Going by collectives, the clock of {} is {} {} that of {} (± {}){}. ",
                     furthest.host, time_text(distance(furthest)),
                     *furthest.offset_ns < 0 ? "behind" : "ahead of", clocks.front().host,
                     time_text(furthest.error_ns.value_or(0)),
                     std::ssize(others) - unknown > 1 ? ", the furthest of all" : "");
  }
  if (unknown > 0) {
    text += formatted("The clock offset of {} from {} is unknown: no collectives could be paired.",
                      counted(unknown, "host"), clocks.front().host);
  }
  return text;
}

/// Empty if nothing keeps the findings from comparing its ranks.
std::string_view why_not_compared(const Run& run) {
  if (!run.is_ambiguous()) return "";
  return "These ranks are not compared: one comes twice, so they may be of several jobs. Report "
         "on each job's logs alone, or name each job in GPU_PROFILE_JOB.";
}

bool is_parallel(const Run& run) { return run.has_ranks() && run.members.size() > 1; }

/// A job's launcher and helpers may use CUDA too, and have no rank.
bool is_one_job(const std::vector<Run>& runs) {
  return std::ranges::count_if(runs, &Run::has_ranks) == 1 &&
         runs.front().first().job == runs.back().first().job;
}

void draw_ranks(const Report& report, const Run& run, TerminalText& out) {
  Table table{.title = "Ranks",
              .columns = {{"computing", Align::left},
                          {"compute"},
                          {"communic."},
                          {"overlap"},
                          {"idle"},
                          {"", Align::left}}};
  for (const TimedRank& rank : ranks_shown(report, run)) {
    table.rows.push_back(rank_row(report.profile, rank));
  }
  table.draw(out);
  mention_rest(out, run.members.size(), report.top);
  const std::vector<HostClock> clocks = clocks_of(run, report.profile);
  const std::string extent =
      formatted("{} on {} in {}. ", counted(run.members.size(), "process", "processes"),
                counted(clocks.size(), "host"), run.label());
  out.paragraph({extent + (clocks.size() > 1 ? clocks_text(clocks) : ""), Style::faint}, {"  "});
  const std::string_view why = why_not_compared(run);
  if (!why.empty()) out.paragraph({std::string(why), Style::alert}, {"  "});
}

void each_run_text(const Report& report, TerminalText& out) {
  const std::vector<Run> runs = runs_of(report.profile.processes());
  const auto shown = report.shown(runs);
  sections::findings.text(report, out);
  for (const Run& run : shown) draw_ranks(report, run, out);
  sections::collectives.text(report, out);
  if (shown.size() == runs.size()) return;
  out.gap();
  out.line({{counted(runs.size() - shown.size(), "more run") + ", which --top or --json shows",
             Style::faint}});
}

void ranks_text(const Report& report, TerminalText& out) {
  const std::vector<Run> runs = runs_of(report.profile.processes());
  const Listing listing = listing_of(runs);
  if (listing == Listing::ranks) draw_ranks(report, *std::ranges::find_if(runs, is_parallel), out);
  if (listing != Listing::jobs) return;
  views::job.text(report, out);
  out.paragraph({formatted("The other tables sum {} separate runs. --by rank shows each.",
                           grouped(runs.size())),
                 Style::faint},
                {"  "});
}

void runs_json(const Report& report, JsonWriter& out) {
  out.key("runs").objects(runs_of(report.profile.processes()), [&](const Run& run) {
    out.text_or_null("job", run.first().job);
    out.text_or_null("job_step", run.first().job_step);
    JSON_MEMBERS(out, run.first(), restarts, world_size);
    out.field("processes", std::ssize(run.members));
    out.text_or_null("not_compared", why_not_compared(run));
    const std::vector<HostClock> clocks = clocks_of(run, report.profile);
    out.key("clocks").objects(clocks, [&](const HostClock& clock) {
      out.text_or_null("host", clock.host);
      JSON_MEMBERS(out, clock, offset_ns, error_ns);
    });
  });
}

}  // namespace

std::string trouble_of(const ProcessSummary& summary) {
  if (!summary.end) return "cut off";
  if (!summary.exited()) return "terminated";
  return summary.end->lost > 0 ? "lost " + grouped(summary.end->lost) : "";
}

Listing listing_of(const std::vector<Run>& runs) {
  if (std::ranges::count_if(runs, is_parallel) == 1 && is_one_job(runs)) return Listing::ranks;
  const auto was_launched = [](const Run& run) {
    return run.has_ranks() || !run.first().job.empty();
  };
  const bool several = runs.size() > 1 && std::ranges::any_of(runs, was_launched);
  return several ? Listing::jobs : Listing::processes;
}

const Section sections::ranks = {.text = ranks_text, .json = runs_json};
const Section views::rank = {.text = each_run_text, .json = no_further_keys};

}  // namespace gpuprofile::tool
