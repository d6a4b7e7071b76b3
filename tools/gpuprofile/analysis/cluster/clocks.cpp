#include "analysis/cluster/clocks.h"

#include <deque>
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

/// From host to host, along the collectives that the logs identify. Messages serve only to reach
/// hosts that nothing else does.
std::map<std::string_view, HostClock> linked_clocks(std::string_view base,
                                                    const Collectives::OfRun& matched) {
  struct Step {
    HostClock clock;
    bool by_messages = false;
  };
  std::multimap<std::string_view, Step> steps;
  for (const auto& [link, offsets] : matched.clock_links) {
    if (offsets.size() < least_collectives) continue;
    const Total offset = median_of(offsets);
    const int64_t error = saturated(deviation_of(offsets, offset));
    steps.emplace(link.from, Step{{link.to, saturated(offset), error}, link.by_messages});
    steps.emplace(link.to, Step{{link.from, saturated(-offset), error}, link.by_messages});
  }
  const auto sum = [](OptionalInt a, OptionalInt b) {
    return saturated(Total{a.value_or(0)} + b.value_or(0));
  };
  std::map<std::string_view, HostClock> known;
  // Each queue is breadth first, so that few errors add up.
  std::deque<HostClock> sure{{base, 0, 0}};
  std::deque<HostClock> rough;
  while (!sure.empty() || !rough.empty()) {
    std::deque<HostClock>& queue = sure.empty() ? rough : sure;
    const HostClock from = queue.front();
    queue.pop_front();
    if (!known.emplace(from.host, from).second) continue;
    for (auto [step, last] = steps.equal_range(from.host); step != last; ++step) {
      const auto& [to, by_messages] = step->second;
      (by_messages ? rough : sure)
          .push_back({to.host, sum(from.offset_ns, to.offset_ns), sum(from.error_ns, to.error_ns)});
    }
  }
  return known;
}

}  // namespace

std::vector<HostClock> clocks_of(const Run& run, const Profile& profile) {
  const ProcessSummary& base = *run.members.front();
  std::vector<HostClock> clocks{{.host = base.process.host, .offset_ns = 0, .error_ns = 0}};
  std::map<std::string_view, size_t> places{{base.process.host, 0}};
  const bool is_one_job = run.has_ranks() && !run.is_ambiguous();
  const auto& work = profile.get<RankWork>();
  const auto linked = linked_clocks(base.process.host, profile.get<Collectives>().of(run));
  for (const ProcessSummary* summary : run.members) {
    const auto [place, is_new] = places.try_emplace(summary->process.host, clocks.size());
    if (is_new) clocks.push_back({.host = summary->process.host});
    HostClock& clock = clocks[place->second];
    if (const auto found = linked.find(clock.host); found != linked.end()) clock = found->second;
    if (!clock.offset_ns && is_one_job && work.of(summary->id).collectives == 0)
      clock = clock_against(base, *summary, work);
  }
  return clocks;
}

std::vector<Total> starts_on_one_clock(const Profile& profile) {
  const Processes& processes = profile.processes();
  std::vector<Total> starts_ns(processes.size());
  for (const Run& run : runs_of(processes)) {
    std::map<std::string_view, int64_t> offsets_ns;
    for (const HostClock& clock : clocks_of(run, profile))
      offsets_ns[clock.host] = clock.offset_ns.value_or(0);
    std::map<ProcessId, Total> epochs_ns;
    for (const ProcessSummary* member : run.members) {
      if (const OptionalInt epoch_ns = member->process.epoch_ns)
        epochs_ns[member->id] = Total{*epoch_ns} - offsets_ns[member->process.host];
    }
    const auto first =
        std::ranges::min_element(epochs_ns, {}, [](const auto& each) { return each.second; });
    for (const auto& [id, epoch_ns] : epochs_ns) starts_ns[id] = epoch_ns - first->second;
  }
  for (const ProcessSummary& each : processes.all()) {
    const OptionalInt theirs_ns =
        each.helped ? processes[*each.helped].process.epoch_ns : std::nullopt;
    if (theirs_ns && each.process.epoch_ns)
      starts_ns[each.id] = starts_ns[*each.helped] + *each.process.epoch_ns - *theirs_ns;
  }
  return starts_ns;
}

}  // namespace gpuprofile::tool
