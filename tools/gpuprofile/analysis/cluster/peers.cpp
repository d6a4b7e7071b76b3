#include "analysis/cluster/peers.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace gpuprofile::tool {
namespace {

/// How much of two ranks' compute time must be in kernels that they share.
constexpr double least_shared = 0.8;
/// Twins already have each other to be judged by, so they join only those that hardly differ.
constexpr double least_shared_by_twins = 0.99;
/// Each group is tried against this many of the largest, which keeps the cost linear.
constexpr size_t groups_tried = 64;

Peer peer_of(const ProcessSummary* summary, const Work& work) {
  Peer peer{.summary = summary, .is_stage = work.is_stage()};
  for (const KernelUse& use : work.kernels) {
    if (use.kernel->role == Role::compute) peer.kernels.push_back(&use);
  }
  return peer;
}

/// One kernel that two ranks run, and its place on the first.
struct Match {
  size_t place;
  const KernelUse* own;
  const KernelUse* other;
};
using Matches = std::vector<Match>;
using Side = const KernelUse* Match::*;

Matches matches_of(const Peer& own, const Peer& other) {
  Matches matches;
  auto match = other.kernels.begin();
  for (size_t place = 0; place < own.kernels.size(); ++place) {
    const KernelUse* use = own.kernels[place];
    while (match != other.kernels.end() && (*match)->sort_key() < use->sort_key()) ++match;
    if (match != other.kernels.end() && (*match)->kernel == use->kernel)
      matches.push_back({.place = place, .own = use, .other = *match});
  }
  return matches;
}

double share_of(const Peer& peer, const Matches& matches, Side side) {
  Total all_ns = 0;
  Total matched_ns = 0;
  for (const KernelUse* use : peer.kernels) all_ns += use->total_ns;
  for (const Match& match : matches) matched_ns += (match.*side)->total_ns;
  return ratio(matched_ns, all_ns);
}

/// Whether `early` was cut off having run nothing that `late` did not. So is a pipeline's middle
/// stage beside its last, when the whole job is killed.
bool stopped_short(const Peer& early, const Peer& late, const Matches& matches, Side early_side,
                   Side late_side) {
  if (early.summary->exited() || (early.is_stage && !late.summary->exited())) return false;
  return matches.size() == early.kernels.size() &&
         std::ranges::all_of(matches, [&](const Match& match) {
           return (match.*early_side)->count <= (match.*late_side)->count;
         });
}

/// Ranks with the same kernels and the same largest grids, the largest group first.
std::vector<Peers> twins_in(const Run& run, const RankWork& work) {
  std::map<std::vector<std::pair<const Name*, float>>, size_t> numbers;
  std::vector<Peers> groups;
  for (const ProcessSummary* summary : run.members) {
    Peer peer = peer_of(summary, work.of(summary->id));
    if (peer.kernels.empty()) continue;
    decltype(numbers)::key_type kernels;
    for (const KernelUse* use : peer.kernels) kernels.emplace_back(use->kernel, use->max_blocks);
    const auto [found, is_new] = numbers.try_emplace(std::move(kernels), groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(std::move(peer));
  }
  std::ranges::sort(groups, {}, [](const Peers& group) {
    const ProcessSummary& first = *group.front().summary;
    return std::pair(-std::ssize(group), std::tie(first.process.rank, first.proc));
  });
  return groups;
}

/// The kernels of `twins` that do the same work in `other`, or none if they are too small a part.
Matches shared_with(const Peers& twins, const Peer& other) {
  const Peer& own = twins.front();
  const bool is_alone = twins.size() == 1;
  const bool in_pipeline = own.is_stage || other.is_stage;
  if (in_pipeline && !is_alone) return {};

  Matches matches = matches_of(own, other);
  // Outside a pipeline, one rank with larger grids was given more data, and holds the others up.
  if (in_pipeline || !is_alone) {
    std::erase_if(matches, [](const Match& match) {
      return match.own->max_blocks != match.other->max_blocks;
    });
  }
  const bool same_kernels = matches.size() == std::max(own.kernels.size(), other.kernels.size());
  if (same_kernels || stopped_short(own, other, matches, &Match::own, &Match::other) ||
      stopped_short(other, own, matches, &Match::other, &Match::own)) {
    return matches;
  }
  // Between ranks that run different things, a kernel that is launched more often has other uses
  // too, as a GEMM has in the last stage of a pipeline.
  std::erase_if(matches, [](const Match& match) { return match.own->count != match.other->count; });
  const double share =
      std::min(share_of(own, matches, &Match::own), share_of(other, matches, &Match::other));
  return share >= (is_alone ? least_shared : least_shared_by_twins) ? matches : Matches{};
}

/// For ranks that also save checkpoints, say, or were killed.
bool join_any(const Peers& twins, std::span<Peers> groups) {
  for (Peers& group : groups.first(std::min(groups.size(), groups_tried))) {
    const Matches shared = shared_with(twins, group.front());
    if (shared.empty()) continue;
    for (const Peer& twin : twins) {
      Peer& joined = group.emplace_back(Peer{.summary = twin.summary, .is_stage = twin.is_stage});
      for (const Match& match : shared) joined.kernels.push_back(twin.kernels[match.place]);
    }
    return true;
  }
  return false;
}

}  // namespace

std::vector<Peers> peers_in(const Run& run, const RankWork& work) {
  std::vector<Peers> groups;
  for (Peers& twins : twins_in(run, work)) {
    if (!join_any(twins, groups)) groups.push_back(std::move(twins));
  }
  std::erase_if(groups, [](const Peers& group) { return group.size() < 2; });
  return groups;
}

}  // namespace gpuprofile::tool
