#include <algorithm>
#include <cmath>

#include "analysis/compare/renames.h"
#include "report/diff.h"
#include "report/sections/counter_label.h"
#include "report/sections/section.h"
#include "report/sections/times.h"
#include "text/formatted.h"
#include "text/shell_word.h"
#include "text/table.h"

namespace gpuprofile::tool {
namespace {

std::string rounded_time(double ns) { return time_text(static_cast<Total>(std::round(ns))); }

std::string signed_time(double ns) { return (ns < 0 ? "-" : "+") + rounded_time(std::abs(ns)); }

std::string signed_percent(std::optional<double> change) {
  // Adding 0 turns -0 into 0.
  return change ? formatted("{:+.1f}%", (std::round(*change * 1000) / 10) + 0.0) : "";
}

std::string noise_text(const Shift& shift) {
  return shift.noise() ? "±" + percent_text(*shift.noise()) : "";
}

/// "+9.0% (noise ±1.2%), from 100 µs to 109 µs"
std::string shift_text(const Shift& shift) {
  std::string times =
      formatted("from {} to {}", rounded_time(shift.before_ns), rounded_time(shift.after_ns));
  if (!shift.change()) return times;
  return formatted("{} (noise {}), {}", signed_percent(shift.change()), noise_text(shift), times);
}

std::string name_of(const Change& change) {
  return change.kind == OperationKind::graph ? change.signature : change.name;
}

std::string_view way_of(const Shift& total) {
  // More noise than this could hide a change that matters.
  constexpr double most_noise = 0.02;
  if (total.is_real()) return total.growth_ns() > 0 ? "grew" : "fell";
  return total.noise() > most_noise ? "is too noisy to tell" : "is the same";
}

void draw_total(const Comparison& comparison, TerminalText& out) {
  const Shift total = comparison.total();
  out.line({{formatted("GPU time {}: ", way_of(total)), Style::strong}, {shift_text(total)}});
  if (comparison.length.ratio == 1) return;
  out.paragraph({formatted("By its {}, NEW is {:.4g} times as long a run. OLD is scaled to match.",
                           comparison.length.by, comparison.length.ratio)});
}

void draw_usage(const Diff& diff, TerminalText& out) {
  if (diff.before.span_ns == 0 || diff.after.span_ns == 0) return;
  const auto text = [](const Usage& usage) {
    return percent_text(ratio(usage.busy_ns, usage.span_ns)) + " of " + time_text(usage.span_ns);
  };
  out.line({{formatted("GPU busy {} in OLD, and {} in NEW", text(diff.before), text(diff.after))}});
}

void draw_gate(const Gate& gate, size_t top, TerminalText& out) {
  const auto list = [&](const std::vector<Excess>& excesses, const Cell& lead) {
    for (size_t at = 0; at < std::min(top, excesses.size()); ++at) {
      const auto& [change, shift] = excesses[at];
      const std::string what = change != nullptr ? "A launch of " + name_of(*change) : "GPU time";
      out.paragraph({what + ": " + shift_text(shift)}, lead);
    }
  };
  out.heading(formatted("The gate of {:g}% {}", gate.limit * 100,
                        gate.passed() ? "is passed" : "is failed"));
  list(gate.failures, {"  too slow  ", Style::alert});
  list(gate.doubts, {"  too noisy to tell  ", Style::faint});
}

void remark_on_strays(Row& row, const Timing& timing, std::string_view run) {
  if (timing.strays == 0) return;
  add_remark(row, formatted("without {} in {}, of {}",
                            counted(timing.strays, "stray launch", "stray launches"), run,
                            time_text(timing.stray_ns)));
}

Cell mean_cell(const Timing& timing) {
  return timing.mean_ns > 0 ? Cell{rounded_time(timing.mean_ns)} : Cell{"-", Style::faint};
}

bool strays_moved(const Change& change, const Comparison& comparison) {
  return std::abs(change.of_strays().growth_ns()) > comparison.usual.noise_ns();
}

Row row_of_change(const Change& change, const Comparison& comparison) {
  const double effect_ns = change.in_all().growth_ns();
  const Shift launch = change.per_launch().value_or(Shift());
  const Style style = effect_ns > 0 ? Style::alert : Style::accent;
  const std::string later = grouped(change.after.count);
  Row row{.name = name_of(change),
          .cells = {{std::string(word_for(change.verdict)),
                     change.verdict == Trend::same ? Style::plain : style},
                    {signed_time(effect_ns)},
                    mean_cell(change.timings.before),
                    mean_cell(change.timings.after),
                    {signed_percent(launch.change())},
                    {noise_text(launch), Style::faint},
                    {change.before.count == change.after.count
                         ? later
                         : grouped(change.before.count) + " → " + later}}};
  if (change.verdict == Trend::same && strays_moved(change, comparison))
    row.cells.front() = {"strays"};
  if (change.kind == OperationKind::kernel &&
      std::ranges::count(comparison.changes, change.name, &Change::name) > 1)
    add_remark(row, change.signature);
  if (!change.old_name.empty()) add_remark(row, "was " + change.old_name);
  remark_on_strays(row, change.timings.before, "OLD");
  remark_on_strays(row, change.timings.after, "NEW");
  for (const CounterShift& counter : change.counters) {
    if (!counter.is_real()) continue;
    const std::string values =
        formatted("  {} → {}{}  {}", number_text(counter.before), number_text(counter.after),
                  counter.unit.empty() ? "" : " " + counter.unit, signed_percent(counter.change()));
    const size_t taken =
        std::min(detail_indent.size() + width_of(printable(values)), TerminalText::width - 20);
    row.details.push_back(
        {{formatted("{}{}{}", detail_indent,
                    counter_label(counter.name, TerminalText::width - taken), values)}});
  }
  return row;
}

void draw_changes(const Diff& diff, TerminalText& out) {
  Table table{.title = "Changes",
              .columns = {{"", Align::left},
                          {"effect"},
                          {"old mean"},
                          {"new mean"},
                          {"change"},
                          {"noise"},
                          {"launches"}},
              .names_kernels = true};
  const std::vector<Change>& changes = diff.comparison.changes;
  size_t differing = 0;
  for (const Change& change : changes) {
    if ((change.differs() || strays_moved(change, diff.comparison)) && ++differing <= diff.top)
      table.rows.push_back(row_of_change(change, diff.comparison));
  }
  if (differing > 0) table.draw(out);
  mention_rest(out, differing, diff.top);
  out.gap();
  out.line({{formatted("The same within noise: {} of {} kernels, copies and graphs.",
                       grouped(changes.size() - differing), grouped(changes.size()))}});
}

void offer_pairs(const Comparison& comparison, TerminalText& out) {
  const std::vector renames = likely_renames(comparison);
  if (renames.empty()) return;
  out.gap();
  out.line({{"To compare a renamed kernel with what it was, add:"}});
  for (const auto& [from, to] : renames)
    out.paragraph({"--pair " + shell_word(formatted("{}={}", from, to), "=:")}, {"  "});
}

/// Strays that are enough to move the total must be told, whether they are in it or not.
void draw_strays(const Comparison& comparison, TerminalText& out) {
  const Shift& strays = comparison.strays;
  if (std::max(strays.before_ns, strays.after_ns) <= comparison.usual.noise_ns()) return;
  out.paragraph(
      {formatted("Stray launches, far longer than their kernel's others, took {} in OLD and {} in "
                 "NEW. GPU time {}.",
                 rounded_time(strays.before_ns), rounded_time(strays.after_ns),
                 comparison.strays_count() ? "without them: " + shift_text(comparison.usual)
                                           : "leaves them out")});
}

}  // namespace

std::string diff_text(const Diff& diff, bool colour) {
  TerminalText out(colour);
  draw_total(diff.comparison, out);
  draw_usage(diff, out);
  draw_strays(diff.comparison, out);
  if (diff.gate) draw_gate(*diff.gate, diff.top, out);
  if (!diff.caveats.empty()) out.heading("Warnings");
  for (const auto& [code, text] : diff.caveats)
    out.paragraph({text}, {formatted("  {}  ", code), Style::alert});
  draw_changes(diff, out);
  offer_pairs(diff.comparison, out);
  return out.text();
}

}  // namespace gpuprofile::tool
