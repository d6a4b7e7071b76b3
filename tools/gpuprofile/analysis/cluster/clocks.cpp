#include "analysis/cluster/clocks.h"

#include <map>

#include "analysis/median.h"
#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t least_collectives = 3;
/// Ends that are truly the same agree this many times better than successive ones lie apart.
constexpr int least_sharpness = 4;

Total launches_in_role(const Work& work, Role role) {
  Total launches = 0;
  for (const KernelUse& use : work.kernels) launches += use.kernel->role == role ? use.count : 0;
  return launches;
}

/// Whether its n-th collective is sure to be the other ranks' n-th. The stages of a pipeline each
/// have collectives of their own, whose steady lag would pass for an offset.
bool can_be_paired(const ProcessSummary& summary, const Work& work) {
  return summary.process.epoch_ns && (!summary.end || summary.end->lost == 0) &&
         launches_in_role(work, Role::point_to_point) == 0;
}

HostClock clock_against(const ProcessSummary& base, const ProcessSummary& other,
                        const RankWork& all) {
  const Work& ours = all.of(base.id);
  const Work& theirs = all.of(other.id);
  HostClock clock{.host = other.process.host};
  if (!can_be_paired(base, ours) || !can_be_paired(other, theirs)) return clock;
  if (base.exited() && other.exited() &&
      launches_in_role(ours, Role::rendezvous) != launches_in_role(theirs, Role::rendezvous)) {
    return clock;
  }

  const Total epochs =
      Total{other.process.epoch_ns.value_or(0)} - base.process.epoch_ns.value_or(0);
  std::vector<Total> offsets;
  for (auto a = ours.collective_ends.begin(), b = theirs.collective_ends.begin();
       a != ours.collective_ends.end() && b != theirs.collective_ends.end(); ++a, ++b) {
    if (a->name != b->name) return clock;
    offsets.push_back(epochs + b->end_ns - a->end_ns);
  }
  if (offsets.size() < least_collectives) return clock;

  const Total offset = median_of(offsets);
  const Total error = deviation_of(offsets, offset);
  const Total gap =
      (Total{ours.collective_ends.rbegin()->end_ns} - ours.collective_ends.begin()->end_ns) /
      (std::ssize(ours.collective_ends) - 1);
  if (error * least_sharpness > gap) return clock;
  clock.offset_ns = saturated(offset);
  clock.error_ns = saturated(error);
  return clock;
}

}  // namespace

std::vector<HostClock> clocks_of(const Run& run, const RankWork& work) {
  const ProcessSummary& base = *run.members.front();
  std::vector<HostClock> clocks{{.host = base.process.host, .offset_ns = 0, .error_ns = 0}};
  std::map<std::string_view, size_t> places{{base.process.host, 0}};
  const bool is_one_job = run.has_ranks() && !run.is_ambiguous();
  for (const ProcessSummary* summary : run.members) {
    const auto [place, is_new] = places.try_emplace(summary->process.host, clocks.size());
    if (is_new) clocks.push_back({.host = summary->process.host});
    HostClock& clock = clocks[place->second];
    if (!clock.offset_ns && is_one_job) clock = clock_against(base, *summary, work);
  }
  return clocks;
}

}  // namespace gpuprofile::tool
