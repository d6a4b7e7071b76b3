// report --by step, and the steps in JSON.
#include "report/sections/steps.h"
#include "analysis/moment_text.h"
#include "report/sections/causes.h"
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "report/views/view.h"
#include "text/brief_names.h"
#include "text/formatted.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

/// "200 steps, each beginning with memcpyHtoD"
std::string steps_title(const Profile& profile, const ProcessSteps& of) {
  const auto& [process, steps] = of;
  constexpr size_t widest_name = 50;
  return formatted(
      "{}{}{}, {}", counted(steps->count, "step"), steps->side_by_side ? " side by side" : "",
      profile.processes().without_helpers() > 1 ? " in " + process->label() : "",
      steps->begins_with
          ? "each beginning with " +
                brief_names({profile.names()[*steps->begins_with].text}, widest_name).front()
          : "from range " + profile.ranges().path_text(steps->range.value_or(RangeTree::root)));
}

/// What accounts for a fifth or more of a step's extra time.
std::string differences(const SlowStep& step, const Step& typical, const Names& names) {
  const Total least_ns = (step.time_ns - typical.time_ns) / 5;
  if (least_ns <= 0) return "";
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : "; ") + part; };
  for (const Cause cause : causes_by_time(step.idle)) {
    const Total extra_ns = step.idle[cause] - typical.idle[cause];
    if (extra_ns >= least_ns)
      add(formatted("{} more idle ({})", time_text(extra_ns), name_of(cause)));
  }
  const Total extra_busy_ns = step.busy_ns() - typical.busy_ns();
  if (step.grown && step.grown_ns >= least_ns) {
    add(formatted("{} more in {}", time_text(step.grown_ns), names[*step.grown].text));
  } else if (extra_busy_ns >= least_ns) {
    add(formatted("{} more GPU work", time_text(extra_busy_ns)));
  }
  return text;
}

Row step_row(const Profile& profile, ProcessId process, std::string_view kind, const Step& step) {
  const Total idle_ns = step.idle.total();
  return {.name = std::string(kind),
          .cells = {{std::to_string(step.number)},
                    {moment_text(profile, process, step.start_ns)},
                    {time_text(step.time_ns)},
                    share_cell(ratio(step.busy_ns(), step.time_ns)),
                    {grouped(step.operations)},
                    {time_text(idle_ns)},
                    {idle_ns > 0 ? std::string(name_of(step.idle.largest())) : ""}}};
}

void draw_steps(const Report& report, const ProcessSteps& of, TerminalText& out) {
  const Steps& steps = *of.second;
  out.gap();
  out.paragraph({formatted("{}: {} to {}", steps_title(report.profile, of), time_text(steps.min_ns),
                           time_text(steps.max_ns))});
  if (steps.measured < steps.count)
    out.paragraph({formatted("The first {} are measured.", grouped(steps.measured)), Style::faint});
  Table table{.title = "Steps",
              .columns = {{"step"},
                          {"at"},
                          {"time"},
                          {"busy", Align::left},
                          {"operations"},
                          {"idle"},
                          {"mostly", Align::left}}};
  for (const StepKind& kind : report.shown(steps.kinds)) {
    Row& row =
        table.rows.emplace_back(step_row(report.profile, of.first->id, "typical", kind.typical));
    if (steps.kinds.size() == 1) continue;
    add_remark(
        row,
        formatted("of {} steps of one kind{}", grouped(kind.count),
                  kind.largest ? ", led by " + report.profile.names()[*kind.largest].text : ""));
  }
  size_t shown = 0;
  for (const auto& [kind, list] :
       {std::pair("warm-up", &steps.warm_up), std::pair("outlier", &steps.outliers)}) {
    for (const SlowStep& step : report.shown(*list)) {
      Row& row = table.rows.emplace_back(step_row(report.profile, of.first->id, kind, step));
      const std::string text =
          differences(step, steps.kinds[step.kind].typical, report.profile.names());
      if (!text.empty()) add_remark(row, text);
      ++shown;
    }
  }
  table.draw(out);
  mention_rest(out, steps.warm_up_count + steps.outlier_count, shown);
}

void steps_view(const Report& report, TerminalText& out) {
  const std::vector<ProcessSteps> all = all_steps(report.profile);
  for (const ProcessSteps& of : report.shown(all)) draw_steps(report, of, out);
  mention_rest(out, all.size(), report.top);
  if (!all.empty()) return;
  out.gap();
  out.paragraph(
      {report.profile.get<Timeline>().has_summaries()
           ? "No steps: summarised work has no order. Run with [log] detail = launches."
           : "No steps: no range and no run of kernels repeats. Put an NVTX range named \"step\" "
             "around the body of the loop."});
}

void write_step(JsonWriter& out, const Step& step) {
  out.field("step", step.number);
  out.field("kind", Total{step.kind});
  JSON_MEMBERS(out, step, start_ns, time_ns);
  out.field("busy_ns", step.busy_ns());
  out.field("operations", step.operations);
  out.key("idle").objects(causes_by_time(step.idle), [&](Cause cause) {
    out.field("cause", name_of(cause));
    out.field("total_ns", step.idle[cause]);
  });
}

void steps_json(const Report& report, JsonWriter& out) {
  out.key("steps").objects(all_steps(report.profile), [&](const ProcessSteps& of) {
    const Steps& steps = *of.second;
    const auto write_slow = [&](const SlowStep& step) {
      write_step(out, step);
      out.field("difference",
                differences(step, steps.kinds[step.kind].typical, report.profile.names()));
    };
    write_whose(out, *of.first);
    out.field("device", int64_t{steps.device});
    write_path(out, report.profile.ranges(), steps.range.value_or(RangeTree::root));
    out.text_or_null("begins_with",
                     steps.begins_with ? report.profile.names()[*steps.begins_with].text : "");
    JSON_MEMBERS(out, steps, count, measured, min_ns, max_ns);
    out.key("typical").object([&] { write_step(out, steps.typical()); });
    out.key("kinds").objects(steps.kinds, [&](const StepKind& kind) {
      out.field("count", kind.count);
      out.text_or_null("largest", kind.largest ? report.profile.names()[*kind.largest].text : "");
      out.key("typical").object([&] { write_step(out, kind.typical); });
    });
    out.field("warm_up_count", steps.warm_up_count);
    out.key("warm_up").objects(steps.warm_up, write_slow);
    out.field("outlier_count", steps.outlier_count);
    out.key("outliers").objects(steps.outliers, write_slow);
  });
}

}  // namespace

std::vector<ProcessSteps> all_steps(const Profile& profile) {
  std::vector<ProcessSteps> found;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    const Steps* steps = profile.get<Timeline>().steps_of(summary->id);
    if (steps != nullptr) found.emplace_back(summary, steps);
  }
  return found;
}

const Section sections::steps = {.text = no_text, .json = steps_json};
const Section views::step = {.text = steps_view, .json = no_further_keys};

}  // namespace gpuprofile::tool
