#include "analysis/cluster/measured.h"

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

}  // namespace gpuprofile::tool
