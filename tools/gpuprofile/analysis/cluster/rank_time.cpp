#include "analysis/cluster/rank_time.h"

#include <algorithm>

#include "analysis/logged_settings.h"
#include "settings/settings.h"
#include "settings/values.h"

namespace gpuprofile::tool {
namespace {

int64_t summary_interval_ns(const Process& process) {
  const std::string_view text = logged_setting(process, "log.interval").value_or("");
  const Duration usual = LogSettings{}.interval;
  try {
    return (text.empty() ? usual : parse_duration(text)).count();
  } catch (const BadValue&) {
    return usual.count();
  }
}

/// By its settings, or since its log reached the size limit.
bool was_summarising(const Process& process, const Work& work) {
  return was_set_to_summarise(process) ||
         !logged_setting(process, "trace.sample").value_or("").empty() ||
         work.summarised_until_ns > work.last.end_ns;
}

}  // namespace

OptionalInt measured_until_ns(const ProcessSummary& summary, const Work& work) {
  const int64_t seen_ns = summary.last_seen_ns.value_or(0);
  if (summary.end || !was_summarising(summary.process, work)) return seen_ns;
  // An idle interval has no line, but work from longer ago than one interval would have had one.
  const int64_t interval_ns = summary_interval_ns(summary.process);
  const OptionalInt settled_ns =
      seen_ns > interval_ns ? OptionalInt(seen_ns - interval_ns) : std::nullopt;
  return std::max(work.summarised_until_ns, settled_ns);
}

bool has_timeline(const Profile& profile, ProcessId process) {
  const Work& work = profile.get<RankWork>().of(process);
  return profile.get<BusyTime>().of(process).devices > 0 ||
         (work.launches == 0 && measured_until_ns(profile.processes()[process], work));
}

RankTime rank_time_of(const Profile& profile, ProcessId process) {
  const Usage usage = profile.get<BusyTime>().of(process);
  const Work& work = profile.get<RankWork>().of(process);
  const Overlap traced = profile.get<Timeline>().communication_of(process);
  RankTime time{.compute_ns = usage.busy_ns,
                .communication_ns =
                    std::min(traced.transfer_ns + work.summarised_communication_ns, usage.busy_ns),
                .overlap_ns = traced.both_ns,
                .idle_ns = usage.span_ns - usage.busy_ns};
  // A launch that never ended is in the busy time, but in no summary.
  const auto communicates = [](const Stuck& stuck) { return stuck.role != Role::compute; };
  if (work.summarised &&
      std::ranges::any_of(profile.get<UnfinishedWork>().of(process), communicates)) {
    const Total unexplained_ns = usage.busy_ns - traced.compute_ns - work.summarised_compute_ns;
    time.communication_ns = std::max(time.communication_ns, unexplained_ns);
  }
  if (time.communication_ns == 0) return time;
  if (!work.summarised) {
    time.compute_ns = traced.compute_ns;
    return time;
  }
  // A sum counts work on two streams twice, but the busy time bounds it on both sides.
  time.compute_ns = std::clamp(traced.compute_ns + work.summarised_compute_ns,
                               usage.busy_ns - time.communication_ns, usage.busy_ns);
  time.overlap_ns.reset();
  return time;
}

}  // namespace gpuprofile::tool
