// What the rules about speed have in common.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/findings.h"
#include "analysis/rules/locating.h"

namespace gpuprofile::tool::rules {

/// Whether saving that much is worth anyone's while.
inline bool matters(Total ns, Total span_ns) {
  constexpr Total least_ns = 200'000;
  constexpr double least_share = 0.05;
  return ns >= least_ns && ratio(ns, span_ns) >= least_share;
}

inline bool matters(const Profile& profile, Total ns) {
  // A short trial of a long job is mostly its start, which must not hide what the loop loses.
  const Total span_ns = profile.get<BusyTime>().total().span_ns;
  return matters(ns, std::max(span_ns - profile.get<Timeline>().idle().one_off_ns(), span_ns / 5));
}

/// The last two are as for `located`.
inline std::vector<Finding> if_it_matters(const Profile& profile, Finding finding,
                                          std::string_view lead, const OriginTimes& times) {
  if (!matters(profile, finding.at_stake_ns.value_or(0))) return {};
  return {located(profile, std::move(finding), lead, times)};
}

/// What saving that much of some operations' own time would save of the GPU's: less, where
/// operations run side by side.
inline Total as_busy_time(const Profile& profile, Total ns) {
  const Total all_ns =
      profile.get<KernelTotals>().total_ns() + profile.get<CopyTotals>().total_ns();
  return part_of(ns, std::min(ratio(profile.get<BusyTime>().total().busy_ns, all_ns), 1.0));
}

}  // namespace gpuprofile::tool::rules
