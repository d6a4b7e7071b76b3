#include "analysis/time_cut.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

bool reaches(const Period& period, int64_t start_ns, OptionalInt length_ns) {
  const bool ends_before =
      period.from_ns && length_ns && Total{start_ns} + *length_ns < *period.from_ns;
  return !ends_before && (!period.to_ns || start_ns < *period.to_ns);
}

/// What ends just as the period begins has nothing in it.
bool overlaps(const Period& period, int64_t start_ns, int64_t span_ns) {
  return reaches(period, start_ns, std::max<int64_t>(span_ns, 1) - 1);
}

/// A host that runs ahead opens a range, or queues a host function, long before the work runs.
Period as_asked(Period period) {
  if (period.asked_ns) period.from_ns = std::min(period.from_ns, period.asked_ns);
  return period;
}

std::optional<Period> period_of_steps(const Steps* steps, std::pair<int64_t, int64_t> wanted) {
  if (steps == nullptr) return std::nullopt;
  const auto is_wanted = [&](const StepSpan& step) {
    return step.number >= wanted.first && step.number < wanted.second;
  };
  // Numbers may start again in each epoch, and then their first round is meant.
  const auto first = std::ranges::find_if(steps->spans, is_wanted);
  if (first == steps->spans.end()) return std::nullopt;
  const auto end = std::find_if_not(first, steps->spans.end(), is_wanted);
  const bool goes_on = end == steps->spans.end() && steps->measured < steps->count &&
                       wanted.second > end[-1].number + 1;
  // Where later steps end is not known, unless that is the end of the run.
  if (goes_on && wanted.second != INT64_MAX) return std::nullopt;
  // Up to the next step, since another device may still be working on this one.
  const Total to_ns =
      end != steps->spans.end() ? std::max(end[-1].end_ns, end->own_start_ns()) : end[-1].end_ns;
  return Period{.from_ns = saturated(first->own_start_ns()),
                .to_ns = goes_on ? std::nullopt : OptionalInt(saturated(to_ns)),
                .asked_ns = first->first.first};
}

}  // namespace

void TimeCut::set(const Profile& whole, ProcessId process, const Period& period) {
  Part& part = entry(parts_, whole.processes()[process].proc);
  part.period = period;
  for (const Stuck& stuck : whole.get<UnfinishedWork>().of(process)) part.stuck.insert(stuck.id);
}

const Period* TimeCut::period_of(std::string_view proc) const {
  const auto found = parts_.find(proc);
  return found == parts_.end() ? nullptr : &found->second.period;
}

bool TimeCut::keeps(std::string_view proc, const Record& record) {
  const auto found = parts_.find(proc);
  if (found == parts_.end()) return true;
  const Period& period = found->second.period;
  return std::visit(
      Overloaded{
          [&](const Summary& r) { return keeps_summary(period, r); },
          [&](const Migration& r) { return keeps_start(period, r.start_ns); },
          [&](const Collective& r) {
            return r.start_ns ? reaches(period, *r.start_ns, 0) : !period.to_ns;
          },
          [&](const Interval& r) { return overlaps(period, r.start_ns, r.span_ns); },
          [&](const HostSample& r) { return overlaps(period, r.start_ns, r.span_ns); },
          [&](const Sample& r) { return keeps_start(period, r.start_ns); },
          [&](const Health& r) { return keeps_start(period, r.time_ns); },
          [&](const Mark& r) { return keeps_start(period, r.time_ns); },
          [&](const Range& r) { return reaches(as_asked(period), r.start_ns, r.cpu_ns); },
          [&](const Call& r) {
            return reaches(r.kind == CallType::callback ? as_asked(period) : period, r.start_ns,
                           r.cpu_ns);
          },
          [&](const Unfinished& r) {
            return found->second.stuck.contains(r.id) && keeps_start(period, r.launch_ns);
          },
          [&]<class T>(const T& r) {
            if constexpr (std::derived_from<T, Operation>)
              return keeps_start(period, r.start_ns ? r.start_ns : r.launch_ns);
            return true;
          },
      },
      record);
}

bool TimeCut::keeps_start(const Period& period, OptionalInt start_ns) {
  unplaced_ += start_ns ? 0 : 1;
  return start_ns && reaches(period, *start_ns, 0);
}

bool TimeCut::keeps_summary(const Period& period, const Summary& summary) {
  if (!overlaps(period, summary.start_ns, summary.span_ns)) return false;
  const bool starts_before = period.from_ns && summary.start_ns < *period.from_ns;
  const bool ends_after = period.to_ns && Total{summary.start_ns} + summary.span_ns > *period.to_ns;
  if (starts_before || ends_after) straddling_ += summary.count;
  return true;
}

std::optional<TimeCut> cut_for(const Choice& choice, const Profile& whole) {
  TimeCut cut;
  bool has_steps = false;
  for (const ProcessSummary& each : whole.processes().all()) {
    Period period;
    if (choice.steps) {
      const auto found = period_of_steps(whole.get<Timeline>().steps_of(each.id), *choice.steps);
      has_steps |= found.has_value();
      period = found.value_or(Period{.to_ns = INT64_MIN});
    }
    const Total shift_ns = whole.shift_ns(each.id);
    if (choice.from_ns)
      period.from_ns = std::max<OptionalInt>(period.from_ns, saturated(*choice.from_ns - shift_ns));
    if (choice.to_ns) {
      const int64_t to_ns = saturated(*choice.to_ns - shift_ns);
      period.to_ns = std::min(period.to_ns.value_or(to_ns), to_ns);
    }
    cut.set(whole, each.id, period);
  }
  return !choice.steps || has_steps ? std::optional(std::move(cut)) : std::nullopt;
}

}  // namespace gpuprofile::tool
