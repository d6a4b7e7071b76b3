#include "analysis/cluster/arrivals.h"

#include <cmath>

#include "analysis/cluster/rank_time.h"
#include "analysis/cluster/stages.h"
#include "analysis/cluster/stragglers.h"
#include "analysis/median.h"

namespace gpuprofile::tool {
namespace {

/// A rank's time for each of its kernels that communicate, so that one that was cut off early is
/// neither fast nor slow.
struct Round {
  const ProcessSummary* summary = nullptr;
  double count = 0;
  double compute_ns = 0;
  /// Computing, or idle for want of work.
  double own_ns = 0;
  /// Communicating, with nothing else running.
  double exposed_ns = 0;
  /// Without its longest kernels: all ranks wait once or twice for one that is still starting.
  double usual_exposed_ns = 0;
  /// Of the sum of all its waits.
  double variance = 0;
};

Round round_of(const ProcessSummary* summary, const Profile& profile) {
  const Work& work = profile.get<RankWork>().of(summary->id);
  Round round{.summary = summary};
  for (const KernelUse& use : work.kernels) {
    if (use.kernel->role == Role::compute) continue;
    round.count += static_cast<double>(use.count);
    if (use.kernel->role != Role::point_to_point || !work.is_stage())
      round.variance += static_cast<double>(use.count) * use.variance();
  }
  if (round.count < least_launches || !has_timeline(profile, summary->id)) return {};
  round.variance =
      profile.get<Collectives>().wait_variance_of(summary->id).value_or(round.variance);
  round.variance += std::pow(static_cast<double>(work.kernel_error.ns().value_or(0)), 2);

  const RankTime time = rank_time_of(profile, summary->id);
  const Total exposed_ns = time.communication_ns - time.overlap_ns.value_or(0);
  const Total turns_ns = profile.get<Timeline>().turns_ns(summary->id);
  const auto [longest_ns, next_ns] = work.longest_communications_ns;
  round.compute_ns = static_cast<double>(time.compute_ns) / round.count;
  round.own_ns = static_cast<double>(time.compute_ns + time.idle_ns - turns_ns) / round.count;
  round.exposed_ns = static_cast<double>(exposed_ns) / round.count;
  round.usual_exposed_ns =
      static_cast<double>(std::max<Total>(exposed_ns - longest_ns - next_ns, 0)) /
      (round.count - 2);
  return round;
}

std::vector<double> all_of(const std::vector<Round>& rounds, double Round::* figure) {
  std::vector<double> values(rounds.size());
  std::ranges::transform(rounds, values.begin(), figure);
  return values;
}

/// The higher of two middles, so that of two ranks the one that waits is the standard.
double upper_median_of(std::vector<double> values) {
  for (double& value : values) value = -value;
  return -median_of(std::move(values));
}

void add_arrivals(std::vector<Round> rounds, std::vector<Arrival>& found) {
  // In a job that is nearly all communication, a rank can be much slower and cost next to nothing.
  constexpr double least_share = 0.02;
  if (rounds.size() < 2) return;
  // One that communicates far more or less often has another part to play.
  const double count = upper_median_of(all_of(rounds, &Round::count));
  std::erase_if(rounds,
                [&](const Round& each) { return 4 * std::abs(each.count - count) > count; });
  const double own_ns = median_of(all_of(rounds, &Round::own_ns));
  if (rounds.size() < 2 || own_ns <= 0) return;
  const Round& usual = *std::ranges::find(rounds, own_ns, &Round::own_ns);
  const double exposed_ns = upper_median_of(all_of(rounds, &Round::exposed_ns));
  const double usual_exposed_ns = upper_median_of(all_of(rounds, &Round::usual_exposed_ns));
  const double between_ranks =
      sigma_per_deviation * deviation_of(all_of(rounds, &Round::own_ns), own_ns) / own_ns;

  std::vector<double> longest_first = all_of(rounds, &Round::own_ns);
  std::ranges::sort(longest_first, std::greater());
  const double runner_up_ns = longest_first[1];

  for (const Round& round : rounds) {
    const double more_ns = round.own_ns - own_ns;
    const double late_ns = std::min(more_ns, exposed_ns - round.exposed_ns);
    const double usually_late_ns = std::min(late_ns, usual_exposed_ns - round.usual_exposed_ns);
    const double by_chance = std::sqrt(round.variance) / round.count / own_ns;
    // However much the others differ, one that is well behind them all sets the pace.
    const double behind_all_ns = std::min(usually_late_ns, round.own_ns - runner_up_ns);
    const bool is_unusual =
        stands_out(usually_late_ns / own_ns, std::max(between_ranks, by_chance), rounds.size()) ||
        stands_out(behind_all_ns / own_ns, by_chance, rounds.size());
    found.push_back(
        {.summary = round.summary,
         .usual = usual.summary,
         .others = rounds.size() - 1,
         .late_ns = static_cast<Total>(late_ns * round.count),
         .slowdown = late_ns / own_ns,
         .is_late = usually_late_ns >= least_share * (own_ns + exposed_ns) && is_unusual,
         .more_compute_ns =
             static_cast<Total>((round.compute_ns - usual.compute_ns) * round.count)});
  }
}

}  // namespace

std::vector<Arrival> arrivals_in(const Run& run, const Profile& profile) {
  std::vector<Arrival> found;
  if (!run.has_ranks() || run.is_ambiguous()) return found;
  for (const Stage& stage : stages_of(run, profile)) {
    std::vector<Round> rounds;
    for (const ProcessSummary* summary : stage) {
      if (const Round round = round_of(summary, profile); round.count > 0) rounds.push_back(round);
    }
    add_arrivals(std::move(rounds), found);
  }
  return found;
}

}  // namespace gpuprofile::tool
