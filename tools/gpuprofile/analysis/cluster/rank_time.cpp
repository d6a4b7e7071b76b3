#include "analysis/cluster/rank_time.h"

#include <algorithm>

#include "analysis/cluster/measured.h"

namespace gpuprofile::tool {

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
