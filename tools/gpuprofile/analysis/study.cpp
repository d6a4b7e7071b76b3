#include "analysis/study.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

enum class Loop : uint8_t { none, part, nearly_all };

/// Whether something other than the steady loop repeats too, and loses a good part of the run. A
/// start-up's uploads repeat, but are no loop.
bool pauses_often_outside(const Profile& whole, const Usage& steady) {
  constexpr int64_t many_repeats = 20;
  const auto is_large = [&](const Instances& gaps) {
    const Total outside_ns = gaps.total_ns() - (steady.span_ns - steady.busy_ns);
    return gaps.count() >= many_repeats && 3 * outside_ns > whole.get<BusyTime>().total().span_ns;
  };
  const auto is_upload = [&](NameId name) { return whole.names()[name].text == "memcpyHtoD"; };
  const Habits& habits = whole.get<Timeline>().idle().habits();
  return std::ranges::any_of(habits.pauses(), [&](const auto& each) {
    const auto& [pause, cost] = each;
    return pause.is_frequent && !pause.compiles && is_large(cost) &&
           !(is_upload(pause.before) && is_upload(pause.after));
  });
}

Total busy_without_a_loop(const Profile& whole) {
  Total busy_ns = 0;
  for (const ProcessSummary& each : whole.processes().all()) {
    const Steps* steps = whole.get<Timeline>().steps_of(each.id);
    if (steps == nullptr || !steps->phases) busy_ns += whole.get<BusyTime>().of(each.id).busy_ns;
  }
  return busy_ns;
}

Loop loop_in(const Profile& whole) {
  const Usage steady = phase_totals_of(whole).steady;
  // Counters are mostly of the first launches, and summaries cannot be cut.
  const auto is_counted = [](const KernelSummary& kernel) { return !kernel.counters.empty(); };
  if (steady.devices == 0 || whole.get<Timeline>().has_summaries() ||
      std::ranges::any_of(whole.get<KernelTotals>().sorted(), is_counted))
    return Loop::none;
  const Total other_busy_ns = whole.get<BusyTime>().total().busy_ns - steady.busy_ns;
  const Total other_span_ns = whole.get<BusyTime>().total().span_ns - steady.span_ns;
  // A start-up leaves the GPU mostly idle. What keeps it busier than the loop is the work itself.
  if (other_busy_ns > steady.busy_ns && 2 * other_busy_ns > other_span_ns) return Loop::none;
  const Total devices = whole.get<BusyTime>().total().devices;
  if (other_busy_ns * steady.devices > 10 * steady.busy_ns * devices ||
      busy_without_a_loop(whole) > steady.busy_ns || pauses_often_outside(whole, steady))
    return Loop::none;
  const bool is_little = 20 * other_span_ns < steady.span_ns && 20 * other_busy_ns < steady.busy_ns;
  if (is_little && !whole.get<Timeline>().idle().habits().first_compile()) return Loop::nearly_all;
  // Its user has asked about all of a block.
  const auto is_block = [](const ProcessSummary& each) { return each.process.block_only; };
  return whole.processes().any(is_block) ? Loop::none : Loop::part;
}

}  // namespace

PhaseTotals phase_totals_of(const Profile& profile) {
  PhaseTotals totals;
  const auto add = [](Usage& usage, const Phase& phase) {
    usage = {usage.busy_ns + phase.busy_ns, usage.span_ns + phase.span_ns, usage.devices + 1};
  };
  for (const ProcessSummary& each : profile.processes().all()) {
    const Steps* steps = profile.get<Timeline>().steps_of(each.id);
    if (steps == nullptr || !steps->phases) continue;
    add(totals.start, steps->phases->start);
    add(totals.steady, steps->phases->steady);
    add(totals.end, steps->phases->end);
  }
  return totals;
}

std::optional<TimeCut> Study::steady_cut() const {
  if (loop_in(whole) != Loop::part) return std::nullopt;
  TimeCut cut;
  for (const ProcessSummary& each : whole.processes().all()) {
    const Steps* steps = whole.get<Timeline>().steps_of(each.id);
    // A process with no loop has no part in it.
    Period period{.to_ns = INT64_MIN};
    if (steps != nullptr && steps->phases) {
      const Phase& phase = steps->phases->steady;
      period = {phase.start_ns, phase.end_ns, steps->milestones_ns.front()};
    }
    cut.set(whole, each.id, period);
  }
  return cut;
}

const Profile* Study::loop() const {
  if (steady) return steady.get();
  return loop_in(whole) == Loop::nearly_all ? &whole : nullptr;
}

}  // namespace gpuprofile::tool
