// Ranks that the others wait for.
#include <map>

#include "analysis/cluster/arrivals.h"
#include "analysis/cluster/stragglers.h"
#include "analysis/rules/joining.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"

namespace gpuprofile::tool::rules {
namespace {

Finding about_kernel(const Profile& profile, Finding finding, const ProcessSummary& summary) {
  finding.rank = summary.process.rank;
  finding.cause = "gpu";
  const Lines lines = lines_of_work(profile, finding.kernel);
  return located(profile, with_example_of(profile, std::move(finding), summary.id),
                 "That kernel is launched at", lines);
}

Finding slow_kernels(const Profile& profile, const Straggler& slow) {
  return about_kernel(
      profile,
      {.text = formatted("The kernels of {} take {:.1f}% longer than on the {} the same ones, and "
                         "it loses most in {}. Check its GPU's clocks and temperature, what else "
                         "runs on it, and whether it is given more data.",
                         slow.summary->full_label(), 100 * slow.slowdown,
                         counted(slow.peers, "rank that runs", "ranks that run"),
                         in_a_sentence(slow.kernel)),
       .at_stake_ns = slow.excess_ns,
       .kernel = std::string(slow.kernel)},
      *slow.summary);
}

std::string waiting_text(const Arrival& late) {
  return formatted("{} for {}, which takes {} between collectives",
                   counted(late.others, "rank waits", "ranks wait"), late.summary->full_label(),
                   late.slowdown < 1 ? formatted("{:.0f}% longer", 100 * late.slowdown)
                                     : formatted("{:.1f} times as long", 1 + late.slowdown));
}

Finding more_work(const Profile& profile, const Arrival& late) {
  const auto& work = profile.get<RankWork>();
  std::map<const Name*, KernelUse> usual;
  for (const KernelUse& use : work.of(late.usual->id).kernels) usual[use.kernel] = use;
  const KernelUse* worst = nullptr;
  const auto excess_of = [&](const KernelUse& use) {
    return Total{use.total_ns} - usual[use.kernel].total_ns;
  };
  for (const KernelUse& use : work.of(late.summary->id).kernels) {
    if (use.kernel->role == Role::compute &&
        excess_of(use) > (worst != nullptr ? excess_of(*worst) : 0))
      worst = &use;
  }
  Finding finding{.text = formatted("{}: its GPU is busy for {} more", waiting_text(late),
                                    time_text(late.more_compute_ns)),
                  .at_stake_ns = late.late_ns};
  if (worst != nullptr && 5 * excess_of(*worst) >= late.more_compute_ns) {
    finding.kernel = worst->kernel->text;
    finding.text +=
        formatted(", above all in {} ({} against {})", in_a_sentence(finding.kernel),
                  counted(worst->count, "launch", "launches"), grouped(usual[worst->kernel].count));
  }
  finding.text += ". Share the work out evenly, or if it is even, check that GPU.";
  return about_kernel(profile, std::move(finding), *late.summary);
}

Finding slow_host(const Profile& profile, const Arrival& late) {
  const auto& timeline = profile.get<Timeline>();
  const OriginTimes own = timeline.long_gaps_of(late.summary->id);
  const OriginTimes usual = timeline.long_gaps_of(late.usual->id);
  OriginTimes extra;
  for (const auto& [origin, ns] : own.entries()) {
    const auto same = std::ranges::find(usual.entries(), origin, &OriginTimes::Entry::origin);
    const int64_t usual_ns = same == usual.entries().end() ? 0 : same->ns;
    if (ns > usual_ns) extra.add(origin, ns - usual_ns);
  }
  Lines lines = sampled_lines_of(profile.places(), extra);
  if (2 * (lines.total.ns - lines.rest.ns) < late.late_ns) lines = {};
  Finding finding = located(
      profile,
      {.text = formatted("{}: its GPU sits idle, waiting for its host.", waiting_text(late)),
       .at_stake_ns = late.late_ns,
       .rank = late.summary->process.rank,
       .cause = "host"},
      "The host was at", lines);
  if (!lines.rows.empty()) {
    finding.text += " Look at what that rank alone does there, and at its host's load.";
  } else if (profile.get<RankWork>().of(late.summary->id).summarised) {
    finding.text += " To see on which line, trace a few steps in full, with `gpuprofile run`.";
  } else {
    finding.text += " The log does not show why: `report --by gap` on its log says where it waits.";
  }
  return with_example_of(profile, std::move(finding), late.summary->id);
}

std::vector<Finding> slow_ranks(const Profile& profile, const Run& run) {
  const std::vector<Arrival> arrivals = arrivals_in(run, profile);
  std::map<ProcessId, const Arrival*> unnamed;
  for (const Arrival& arrival : arrivals) unnamed[arrival.summary->id] = &arrival;
  const bool is_any_late = std::ranges::any_of(arrivals, &Arrival::is_late);
  std::vector<Finding> found;
  for (const Straggler& slow : stragglers_in(run, profile.get<RankWork>())) {
    if (const auto known = unnamed.find(slow.summary->id); known != unnamed.end()) {
      const Arrival& arrival = *known->second;
      // Either it waits like the rest, or its kernels are the lesser part of its lateness.
      if (arrival.is_late ? 2 * slow.excess_ns < arrival.late_ns
                          : is_any_late && 2 * arrival.late_ns < slow.excess_ns)
        continue;
      unnamed.erase(known);
    }
    found.push_back(slow_kernels(profile, slow));
  }
  for (const Arrival& late : arrivals) {
    if (!late.is_late || !unnamed.contains(late.summary->id)) continue;
    found.push_back(2 * late.more_compute_ns >= late.late_ns ? more_work(profile, late)
                                                             : slow_host(profile, late));
  }
  std::erase_if(found, [](const Finding& each) { return each.at_stake_ns < least_at_stake_ns; });
  return found;
}

}  // namespace

std::vector<Finding> straggler(const Profile& profile) { return in_each_run(profile, slow_ranks); }

}  // namespace gpuprofile::tool::rules
