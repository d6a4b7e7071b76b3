#include "analysis/lines/line_totals.h"

namespace gpuprofile::tool {
namespace {

Cost cost_of(const OriginWork& work) {
  return {.ns = work.gpu_ns, .count = work.count, .estimated_ns = work.estimated_ns};
}

/// The launch that ended a `host` gap does not show what the host was doing in it.
void add_idle_time(ByLine& by_line, const Places& places, Cause cause, OriginId origin, Total ns) {
  if (cause == Cause::host && !places.origin(origin).is_host_sample()) {
    by_line.add_to_rest({.ns = ns});
  } else if (ns > 0) {
    by_line.add(origin, {.ns = ns});
  }
}

}  // namespace

Lines lines_of(const Profile& profile) {
  ByLine by_line(profile.places());
  for (const auto& [origin, work] : profile.get<WorkByOrigin>().totals())
    by_line.add(origin, cost_of(work));
  for (const auto& [origin, idle] : profile.get<Timeline>().idle().by_origin())
    by_line.add(origin, {.idle = idle});
  return by_line.lines();
}

Lines lines_of_work(const Profile& profile, std::string_view name,
                    std::optional<std::string_view> symbol) {
  const auto& work = profile.get<WorkByOrigin>();
  ByLine by_line(profile.places());
  for (const OriginId origin : work.origins_named(name)) {
    if (!symbol || profile.places().origin(origin).symbol() == *symbol)
      by_line.add(origin, cost_of(*work.totals().find(origin)));
  }
  return by_line.lines();
}

Lines lines_of_cause(const Profile& profile, Cause cause) {
  ByLine by_line(profile.places());
  for (const auto& [origin, idle] : profile.get<Timeline>().idle().by_origin())
    add_idle_time(by_line, profile.places(), cause, origin, idle[cause]);
  return by_line.lines();
}

Lines lines_of_gap(const Places& places, const Gap& gap) {
  ByLine by_line(places);
  for (const auto& [cause, origin, ns] : gap.shares) {
    if (cause == gap.causes.largest()) add_idle_time(by_line, places, cause, origin, ns);
  }
  return by_line.lines();
}

Lines sampled_lines_of(const Places& places, const OriginTimes& times) {
  OriginTimes sampled;
  for (const auto& [origin, ns] : times.entries()) {
    if (places.origin(origin).is_host_sample()) sampled.add(origin, ns);
  }
  sampled.add(Origins::none, times.total_ns() - sampled.total_ns());
  return lines_of(places, sampled);
}

Lines lines_of(const Places& places, const MemoryInUse& use) {
  ByLine by_line(places);
  for (const auto& [origin, held] : use.by_origin)
    by_line.add(origin, {.bytes = held.bytes, .count = held.allocations});
  return by_line.lines();
}

}  // namespace gpuprofile::tool
