// What the rules about speed have in common.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/findings.h"
#include "analysis/rules/locating.h"
#include "base/text.h"
#include "text/brief_names.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {

inline constexpr Total least_at_stake_ns = 200'000;

/// Whether saving that much is worth anyone's while.
inline bool matters(Total ns, Total span_ns) {
  constexpr double least_share = 0.05;
  return ns >= least_at_stake_ns && ratio(ns, span_ns) >= least_share;
}

inline bool matters(const Profile& profile, Total ns) {
  // A short trial of a long job is mostly its start, which must not hide what the loop loses.
  const Total span_ns = profile.get<BusyTime>().total().span_ns;
  return matters(
      ns, std::max(span_ns - profile.get<Timeline>().idle().habits().one_off_ns(), span_ns / 5));
}

/// The last two are as for `located`.
inline std::vector<Finding> if_it_matters(const Profile& profile, Finding finding,
                                          std::string_view lead, const Occurrences& evidence) {
  if (!matters(profile, finding.at_stake_ns.value_or(0))) return {};
  return {located(profile, std::move(finding), lead, evidence)};
}

/// "200 times for 15.2 ms each" where one length stands for them all, or else "200 times (mostly
/// for 1.20 ms to 80.0 ms, 3.04 s in all)".
inline std::string times_text(const Instances& times) {
  if (times.count() == 1) return "once for " + time_text(times.total_ns());
  const Total mean_ns = times.total_ns() / std::max<int64_t>(times.count(), 1);
  const std::string count = counted(times.count(), "time");
  if (2 * times.percentile_ns(10) >= mean_ns && times.percentile_ns(90) <= 2 * mean_ns &&
      5 * times.percentile_ns(50) >= 4 * mean_ns)
    return formatted("{} for {} each", count, time_text(mean_ns));
  return formatted("{} (mostly for {} to {}, {} in all)", count, time_text(times.percentile_ns(5)),
                   time_text(times.percentile_ns(95)), time_text(times.total_ns()));
}

/// The least compute capability of the GPUs, such as 90. 0 if one is not known.
inline int64_t capability_of(const Profile& profile) {
  OptionalInt least;
  for (const ProcessSummary& each : profile.processes().all()) {
    for (const auto& [number, device] : each.devices) {
      std::string digits = device.cc;
      std::erase(digits, '.');
      least = std::min(least.value_or(INT64_MAX), parse_natural(digits).value_or(0));
    }
  }
  return least.value_or(0);
}

/// A kernel's or a copy's name, short enough for a sentence.
inline std::string in_a_sentence(std::string_view name) {
  constexpr size_t width = 44;
  return brief_names({std::string(name)}, width).front();
}

/// What saving that much of some operations' own time would save of the GPU's: less, where
/// operations run side by side.
inline Total as_busy_time(const Profile& profile, Total ns) {
  const Total all_ns =
      profile.get<KernelTotals>().total_ns() + profile.get<CopyTotals>().total_ns();
  return part_of(ns, std::min(ratio(profile.get<BusyTime>().total().busy_ns, all_ns), 1.0));
}

}  // namespace gpuprofile::tool::rules
