#include "analysis/compare/timing.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace gpuprofile::tool {
namespace {

using Buckets = std::span<const Histogram::Bucket>;

/// Fewer launches than this are no cluster of their own.
constexpr double smallest_cluster = 5;
/// From the longest launch of a cluster to the shortest of the next.
constexpr double cluster_gap = 1.1;
constexpr double stray_gap = 2;
constexpr double largest_stray_share = 0.05;
/// A few launches tell little of their spread, so it starts as if two had differed by this much.
constexpr double assumed_spread = 0.04;
constexpr double assumed_launches = 2;

double launches_in(Buckets buckets) {
  double count = 0;
  for (const auto& bucket : buckets) count += static_cast<double>(bucket.count);
  return count;
}

double time_of_launches(Buckets buckets) {
  double ns = 0;
  for (const auto& [value, count] : buckets) ns += static_cast<double>(Total{value} * count);
  return ns;
}

bool has_gap_before(Buckets buckets, size_t at, double gap) {
  return static_cast<double>(buckets[at].value) >= gap * static_cast<double>(buckets[at - 1].value);
}

Buckets without_strays(Buckets all) {
  const double most = std::min(smallest_cluster - 1, largest_stray_share * launches_in(all));
  size_t kept = all.size();
  for (size_t at = all.size(); at-- > 1;) {
    if (launches_in(all.subspan(at)) > most) break;
    if (has_gap_before(all, at, stray_gap)) kept = at;
  }
  return all.first(kept);
}

/// A gap between two clusters.
struct Divide {
  size_t bucket = 0;
  double share_below = 0;
};

std::vector<Divide> divides_of(Buckets buckets) {
  std::vector<Divide> divides;
  const double all = launches_in(buckets);
  double below = 0;
  double below_last = 0;
  for (size_t at = 1; at < buckets.size(); ++at) {
    below += static_cast<double>(buckets[at - 1].count);
    if (!has_gap_before(buckets, at, cluster_gap)) continue;
    if (std::min(below - below_last, all - below) < smallest_cluster) continue;
    divides.push_back({at, below / all});
    below_last = below;
  }
  return divides;
}

/// A kernel that serves several sizes of work has clusters of times. Where both runs mix them in
/// the same proportions, the distance between clusters is no noise.
std::vector<Buckets> shared_clusters(Buckets buckets, Buckets others) {
  const double tolerance = 2 / std::min(launches_in(buckets), launches_in(others));
  const std::vector<Divide> theirs = divides_of(others);
  std::vector<Buckets> clusters;
  size_t from = 0;
  for (const Divide& ours : divides_of(buckets)) {
    const auto agrees = [&](const Divide& other) {
      return std::abs(other.share_below - ours.share_below) <= tolerance;
    };
    if (std::ranges::none_of(theirs, agrees)) continue;
    clusters.push_back(buckets.subspan(from, ours.bucket - from));
    from = ours.bucket;
  }
  clusters.push_back(buckets.subspan(from));
  return clusters;
}

double variance_of_sum(Buckets cluster) {
  const double launches = launches_in(cluster);
  const double mean = time_of_launches(cluster) / launches;
  double squares = assumed_launches * std::pow(assumed_spread * mean, 2);
  for (const auto& [value, count] : cluster)
    squares += static_cast<double>(count) * std::pow(static_cast<double>(value) - mean, 2);
  return launches * squares / (launches - 1 + assumed_launches);
}

/// Without the slow tail that the other run lacks. Its strays are such a tail only if they are
/// about as frequent.
Buckets within_reach_of(Buckets others, Buckets buckets) {
  constexpr double far_more = 4;
  if (others.empty()) return {};
  const auto within = [&](Buckets theirs) {
    const double reach = stray_gap * static_cast<double>(theirs.back().value);
    const auto end = std::ranges::partition_point(
        buckets, [&](const auto& bucket) { return static_cast<double>(bucket.value) < reach; });
    return Buckets(buckets.begin(), end);
  };
  const Buckets usual = without_strays(others);
  const double tail = launches_in(buckets) - launches_in(within(usual));
  const double expected = launches_in(others.subspan(usual.size())) *
                          std::max(1.0, launches_in(buckets) / launches_in(others));
  return within(tail > far_more * expected ? usual : others);
}

/// A tail that only one run has is the change, so its distance from the rest is no noise.
double variance_beside(Buckets others, Buckets usual) {
  const Buckets body = within_reach_of(others, usual);
  double variance = 0;
  for (const auto& [value, count] : usual.subspan(body.size())) {
    variance +=
        static_cast<double>(count) * std::pow(assumed_spread * static_cast<double>(value), 2);
  }
  if (time_of_launches(body) <= 0) return variance;
  for (const Buckets cluster : shared_clusters(body, without_strays(others)))
    variance += variance_of_sum(cluster);
  return variance;
}

Timing timing_of(const Launches& launches, const Launches& others) {
  const Buckets all = launches.histogram.buckets();
  if (launches.count == 0 || time_of_launches(all) <= 0) return {};
  const Buckets usual = without_strays(all);
  const Buckets strays = all.subspan(usual.size());
  const double variance = variance_beside(others.histogram.buckets(), usual);
  // The total is exact. Only with strays to leave out is the histogram the better source.
  return {.mean_ns = strays.empty() ? ratio(launches.total_ns, launches.count)
                                    : time_of_launches(usual) / launches_in(usual),
          .error_ns = std::sqrt(variance) / launches_in(usual),
          .strays = std::llround(launches_in(strays)),
          .stray_ns = static_cast<Total>(time_of_launches(strays))};
}

}  // namespace

Timings timings_of(const Launches& before, const Launches& after) {
  return {.before = timing_of(before, after), .after = timing_of(after, before)};
}

}  // namespace gpuprofile::tool
