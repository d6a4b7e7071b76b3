#include "analysis/cluster/stragglers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <unordered_map>

#include "analysis/cluster/peers.h"
#include "analysis/median.h"

namespace gpuprofile::tool {
namespace {

/// One launch of a kernel on the group's median rank.
struct Norm {
  double mean_ns = 0;
  double variance = 0;
};
using Norms = std::unordered_map<const Name*, Norm>;

Norms norms_of(const Peers& peers) {
  std::unordered_map<const Name*, std::pair<std::vector<double>, std::vector<double>>> all;
  for (const Peer& peer : peers) {
    for (const KernelUse* use : peer.kernels) {
      auto& [means, variances] = all[use->kernel];
      means.push_back(use->mean_ns());
      variances.push_back(use->variance());
    }
  }
  Norms norms;
  for (auto& [kernel, figures] : all) {
    if (figures.first.size() < 2) continue;
    norms[kernel] = {.mean_ns = median_of(std::move(figures.first)),
                     .variance = median_of(std::move(figures.second))};
  }
  return norms;
}

/// A rank's launches beside the time that the norm would need for the same launches. A rank that
/// was cut off, or has more layers, is thus neither fast nor slow.
struct Pace {
  const ProcessSummary* summary = nullptr;
  double launches = 0;
  double own_ns = 0;
  double expected_ns = 0;
  /// Of `own_ns - expected_ns`, from how much launches vary.
  double variance = 0;
  std::string_view worst_kernel;

  double relative() const { return own_ns / expected_ns; }
};

Pace pace_of(const Peer& peer, const Norms& norms, size_t others) {
  Pace pace{.summary = peer.summary};
  double worst_ns = std::numeric_limits<double>::lowest();
  for (const KernelUse* use : peer.kernels) {
    const auto found = norms.find(use->kernel);
    if (found == norms.end()) continue;
    const Norm& norm = found->second;
    const auto count = static_cast<double>(use->count);
    pace.launches += count;
    pace.own_ns += count * use->mean_ns();
    pace.expected_ns += count * norm.mean_ns;
    pace.variance += count * (use->variance() + (norm.variance / static_cast<double>(others)));
    if (const double lost_ns = count * (use->mean_ns() - norm.mean_ns); lost_ns > worst_ns) {
      worst_ns = lost_ns;
      pace.worst_kernel = use->kernel->text;
    }
  }
  return pace;
}

std::vector<Pace> paces_of(const Peers& peers) {
  const Norms norms = norms_of(peers);
  std::vector<Pace> paces;
  for (const Peer& peer : peers) {
    const Pace pace = pace_of(peer, norms, peers.size() - 1);
    if (pace.launches >= least_launches && pace.expected_ns > 0) paces.push_back(pace);
  }
  return paces;
}

void add_stragglers(const std::vector<Pace>& paces, std::vector<Straggler>& found) {
  if (paces.size() < 2) return;
  std::vector<double> relative(paces.size());
  std::ranges::transform(paces, relative.begin(), &Pace::relative);
  const double middle = median_of(relative);
  const double between_ranks = sigma_per_deviation * deviation_of(relative, middle) / middle;

  for (const Pace& pace : paces) {
    const double usual_ns = pace.expected_ns * middle;
    const double slowdown = (pace.own_ns / usual_ns) - 1;
    const double by_chance = std::sqrt(pace.variance) / usual_ns;
    if (!stands_out(slowdown, std::max(between_ranks, by_chance), paces.size())) continue;
    found.push_back({.summary = pace.summary,
                     .slowdown = slowdown,
                     .excess_ns = static_cast<Total>(std::round(pace.own_ns - usual_ns)),
                     .kernel = pace.worst_kernel,
                     .peers = paces.size() - 1});
  }
}

}  // namespace

bool stands_out(double slowdown, double sigma, size_t ranks) {
  // Healthy GPUs of one model differ by a few percent.
  constexpr double least_slowdown = 0.05;
  // The slowest of n healthy ranks lies about sqrt(2 ln n) standard deviations out.
  const double sigmas = std::sqrt(2 * std::log(static_cast<double>(ranks))) + 1;
  return slowdown >= std::max(least_slowdown, sigmas * sigma);
}

std::vector<Straggler> stragglers_in(const Run& run, const RankWork& work) {
  std::vector<Straggler> found;
  if (!run.has_ranks() || run.is_ambiguous()) return found;
  for (const Peers& peers : peers_in(run, work)) add_stragglers(paces_of(peers), found);
  std::ranges::sort(found, {}, [](const Straggler& straggler) {
    return std::pair(-straggler.slowdown,
                     std::tie(straggler.summary->process.rank, straggler.summary->proc));
  });
  return found;
}

}  // namespace gpuprofile::tool
