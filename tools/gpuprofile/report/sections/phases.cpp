// A line each for the start-up, the steps, the end, and what tracing cost.
#include <algorithm>

#include "analysis/lines/line_text.h"
#include "analysis/lines/line_totals.h"
#include "analysis/own_cost.h"
#include "report/sections/causes.h"
#include "report/sections/section.h"
#include "report/sections/steps.h"

namespace gpuprofile::tool {
namespace {

void draw(TerminalText& out, const std::string& title, const std::string& text) {
  constexpr size_t title_width = 10;
  out.paragraph({text}, {padded(title, title_width), Style::strong});
}

std::string brief_label(const ProcessSummary& process) {
  return process.process.rank ? formatted("rank {}", *process.process.rank) : process.label();
}

std::string usage_text(Total span_ns, Total busy_ns) {
  return formatted("{}, {} busy", time_text(span_ns), percent_text(ratio(busy_ns, span_ns)));
}

/// What took half of the phase's idle time or more, going by the longest gaps. Empty if nothing
/// did.
std::string main_delay_in(const Profile& profile, ProcessId process, const Phase& phase) {
  Total compiling_ns = 0;
  OriginTimes host;
  for (const Gap& gap : profile.get<Timeline>().idle().longest()) {
    if (gap.after.process != process || gap.start_ns < phase.start_ns ||
        gap.start_ns >= phase.end_ns)
      continue;
    if (gap.loaded == Loaded::module) compiling_ns += gap.causes[Cause::host];
    for (const GapShare& share : gap.shares) host.add(share.origin, share.ns);
  }
  const Total idle_ns = phase.span_ns - phase.busy_ns;
  if (2 * idle_ns < phase.span_ns) return "";
  if (2 * compiling_ns >= idle_ns) return ", mostly compiling";
  const Lines lines = sampled_lines_of(profile.places(), host);
  if (lines.rows.empty() || 2 * lines.rows.front().cost.ns < idle_ns) return "";
  return ", mostly at " + line_name(profile.places(), lines.rows.front().line);
}

/// Of the process in which that phase is longest, unless it is too brief to mention.
void draw_phase(const Profile& profile, std::span<const ProcessSteps> all, Phase Phases::* which,
                TerminalText& out) {
  const auto phase_of = [&](const ProcessSteps& each) {
    return each.second->phases.value_or(Phases()).*which;
  };
  const ProcessSteps& longest = *std::ranges::max_element(
      all, {}, [&](const ProcessSteps& each) { return phase_of(each).span_ns; });
  const auto& [process, steps] = longest;
  const Phase phase = phase_of(longest);
  if (!steps->phases || 20 * phase.span_ns < steps->phases->steady.span_ns) return;
  const bool is_start = which == &Phases::start;
  // Imports, as a rule. A process that opens its window later has been at work meanwhile.
  const Total before_ns =
      Total{phase.start_ns} - process->process.start_ns.value_or(phase.start_ns);
  const bool was_idle_before =
      is_start && 20 * before_ns > phase.span_ns &&
      profile.get<Timeline>().traced_within(process->id, {0, phase.start_ns}).front().from == 0;
  std::string text = was_idle_before ? time_text(before_ns) + " to the first launch, then " : "";
  text += usage_text(phase.span_ns, phase.busy_ns) + main_delay_in(profile, process->id, phase);
  if (is_start && steps->warm_up_count > 0)
    text += "; " + counted(steps->warm_up_count, "warm-up step");
  if (all.size() > 1) text += formatted(", in {}", brief_label(*process));
  draw(out, is_start ? "Start-up" : "End", text);
}

std::string steps_text(const Profile& profile, const ProcessSteps& of) {
  const auto& [process, steps] = of;
  const auto typically = [](const StepKind& kind) {
    return usage_text(kind.typical.time_ns, kind.typical.busy_ns());
  };
  std::string text = formatted(
      "{}{}{}{}: ", counted(steps->count, "step"), steps->side_by_side ? " side by side" : "",
      steps->range ? " of range " + profile.ranges().path_text(*steps->range) : "",
      profile.processes().without_helpers() > 1 ? " in " + brief_label(*process) : "");
  const std::vector<StepKind>& kinds = steps->kinds;
  text +=
      (kinds.size() > 1 ? grouped(kinds[0].count) + " " : "") + "typically " + typically(kinds[0]);
  if (kinds.size() > 1)
    text += formatted("; {} of another kind, {}", grouped(kinds[1].count), typically(kinds[1]));
  if (kinds.size() > 2) text += formatted("; {}", counted(kinds.size() - 2, "further kind"));
  // A loop around one launch is only that kernel's launches.
  if (steps->outlier_count > 0 && (steps->range || steps->typical().operations > 1))
    text += formatted("; {} slow (--by step)", grouped(steps->outlier_count));
  if (!steps->steady) text += "; too few after the warm-up for a steady phase";
  return text;
}

void draw_own_cost(const Study& study, TerminalText& out) {
  const OwnCost cost = own_cost_of(study);
  if (!cost.is_worth_stating()) return;
  draw(out, "Tracing",
       formatted("added about {}{} ({}), which no finding counts.{}{}",
                 time_text(cost.step_ns.value_or(cost.ns)), cost.step_ns ? " a step" : "",
                 percent_text(cost.share),
                 cost.cheaper_setting.empty() ? "" : " Cheaper: ", cost.cheaper_setting));
}

void phases_text(const Report& report, TerminalText& out) {
  const Profile& profile = report.profile;
  const std::vector<ProcessSteps> all = all_steps(profile);
  if (all.empty() && profile.get<BusyTime>().total().devices > 0 &&
      !profile.get<Timeline>().has_summaries()) {
    out.paragraph({"No steps or phases: too little repeats, so the figures are of the whole run.",
                   Style::faint});
  }
  out.gap();
  if (!all.empty()) {
    draw_phase(profile, all, &Phases::start, out);
    draw(out, "Loop", steps_text(profile, all.front()));
    draw_phase(profile, all, &Phases::end, out);
  }
  draw_own_cost(report.study, out);
}

void phases_json(const Report& report, JsonWriter& out) {
  struct NamedPhase {
    const ProcessSummary* process;
    std::string_view name;
    Phase phase;
  };
  std::vector<NamedPhase> rows;
  for (const auto& [process, steps] : all_steps(report.profile)) {
    if (!steps->phases) continue;
    const auto& [start, steady, end] = *steps->phases;
    for (const NamedPhase& row :
         {NamedPhase{process, "start", start}, NamedPhase{process, "steady", steady},
          NamedPhase{process, "end", end}}) {
      if (row.phase.span_ns > 0) rows.push_back(row);
    }
  }
  out.key("phases").objects(rows, [&](const NamedPhase& row) {
    out.field("name", row.name);
    JSON_MEMBERS(out, row.phase, start_ns, end_ns, span_ns, busy_ns);
    write_whose(out, *row.process);
  });
  const OwnCost cost = own_cost_of(report.study);
  out.key("own_cost").object([&] {
    out.field("total_ns", cost.ns);
    JSON_MEMBERS(out, cost, share, step_ns);
    out.text_or_null("cheaper_setting", cost.is_worth_stating() ? cost.cheaper_setting : "");
  });
}

}  // namespace

const Section sections::phases = {.text = phases_text, .json = phases_json};

}  // namespace gpuprofile::tool
