#include "capture/collector/estimates/model.h"

namespace gpuprofile::capture {
namespace {

/// Launches that were timed alike still leave room for others to differ by this share.
constexpr double least_spread = 0.02;
/// For a node's time that was worked out from its whole graph's.
constexpr double bias_share_by_proportion = 0.2;

int64_t launched_at(const std::shared_ptr<Timing>& timing) { return timing->at_ns; }

double root_mean_square(double one, double other) {
  return __builtin_sqrt((one * one + other * other) / 2);
}

}  // namespace

void Model::add(const std::shared_ptr<Timing>& timing) {
  ++added_;
  if (!timing->nodes_ns.empty()) by_node_ = timing;
  const auto ns = static_cast<double>(timing->ns);
  timing->spread_ns = ns / 2;
  // Whether a copy's stream is idle is no matter of chance, so those that are rough count too.
  if (!launcher.involves_host && !timings_.empty() &&
      timing->is_rough != timings_.back()->is_rough) {
    if (timing->is_rough) return;
    timings_.clear();
  }
  usual_ns_ = timings_.empty() ? ns : std::max((3 * usual_ns_ + ns) / 4, ns / 2);
  if (!timings_.empty()) {
    Timing& other = *nearest(timing->at_ns);
    timing->spread_ns =
        std::max(root_mean_square(ns - static_cast<double>(other.ns), 0), ns * least_spread);
    other.spread_ns =
        other.is_alone ? timing->spread_ns : root_mean_square(other.spread_ns, timing->spread_ns);
    other.is_alone = timing->is_alone = false;
  }
  timings_.insert(std::ranges::upper_bound(timings_, timing->at_ns, {}, launched_at), timing);
}

const std::shared_ptr<Timing>& Model::nearest(int64_t at_ns) const {
  static const std::shared_ptr<Timing> none;
  if (timings_.empty()) return none;
  const auto next = std::ranges::lower_bound(timings_, at_ns, {}, launched_at);
  if (next == timings_.begin()) return *next;
  const auto last = std::prev(next);
  return next == timings_.end() || at_ns - (*last)->at_ns < (*next)->at_ns - at_ns ? *last : *next;
}

const std::shared_ptr<Timing>& Model::best_for(const std::shared_ptr<Timing>& own) const {
  const std::shared_ptr<Timing>& other = nearest(own->at_ns);
  const bool is_better =
      own->is_rough && other && !other->is_rough && std::abs(other->ns - own->ns) <= own->error_ns;
  return is_better ? other : own;
}

void Model::book(const std::shared_ptr<Timing>& timing, bool is_own, int64_t ns, int64_t size) {
  Timing::Booked& booked = timing ? timing->booked : untimed_;
  if (timing && booked.own + booked.others == 0) booked_.push_back(timing);
  ++(is_own ? booked.own : booked.others);
  if (!is_own) booked.others_ns += ns;
  if (launcher.is_graph) return;
  if (launcher.work.front().kernel == nullptr) {
    booked.bytes += size;
  } else {
    booked.max_blocks = std::max(booked.max_blocks, size);
  }
}

void Model::add_to(std::vector<Tally>& tallies, Tally& whole, const Timing& timing,
                   double extra_bias) const {
  const Timing::Booked& booked = timing.booked;
  const auto launches = static_cast<double>(booked.own + booked.others);
  const auto add = [&](Tally& tally, double share, double error_ns, double more_bias) {
    const auto part = [&](int64_t ns) {
      return static_cast<int64_t>(static_cast<double>(ns) * share);
    };
    if (booked.own > 0) tally.add(part(timing.ns), 0);
    const int64_t total_ns = part(timing.total_ns());
    tally.add_estimate(booked.others, part(booked.others_ns));
    tally.add_uncertainty(
        {timing.variance() * share * share,
         error_ns * launches +
             static_cast<double>(total_ns) * (Timing::bias_share + extra_bias + more_bias)});
  };
  const auto error_ns = static_cast<double>(timing.error_ns);
  if (!launcher.is_graph) return add(tallies.front(), 1, error_ns, 0);

  const Timing* const by_node = timing.nodes_ns.empty() ? by_node_.get() : &timing;
  if (by_node == nullptr) {
    for (Tally& tally : tallies) tally.add_untimed(booked.own + booked.others);
    return add(whole, 1, error_ns, 0);
  }
  for (size_t node = 0; node < tallies.size(); ++node) {
    add(tallies[node],
        static_cast<double>(by_node->nodes_ns[node]) / static_cast<double>(by_node->ns),
        static_cast<double>(by_node->error_ns) / static_cast<double>(tallies.size()),
        by_node == &timing ? 0 : bias_share_by_proportion);
  }
}

void Model::close_period(int64_t settled_ns, double extra_bias, const Take& take) {
  while (timings_.size() > 1 && timings_[1]->at_ns < settled_ns) timings_.pop_front();
  if (booked_.empty() && untimed_.others == 0) return;

  std::vector<Tally> tallies(launcher.work.size());
  Tally whole;
  Timing::Booked all = std::exchange(untimed_, {});
  for (Tally& tally : tallies) tally.add_untimed(all.others);
  if (tallies.empty()) whole.add_untimed(all.others);
  for (const std::shared_ptr<Timing>& timing : std::exchange(booked_, {})) {
    add_to(tallies, whole, *timing, extra_bias);
    const Timing::Booked booked = std::exchange(timing->booked, {});
    all.others += booked.own + booked.others;
    all.bytes += booked.bytes;
    all.max_blocks = std::max(all.max_blocks, booked.max_blocks);
  }

  for (size_t place = 0; const Work& work : launcher.work) {
    Tally& tally = tallies[place++];
    if (work.kernel != nullptr) {
      tally.add_grid(std::max(work.size, all.max_blocks));
    } else {
      tally.add_bytes(work.size * all.others + all.bytes);
    }
    take(work, tally);
  }
  if (whole.count() > 0 && is_wanted) take({OperationKind::graph, "graph"}, whole);
}

}  // namespace gpuprofile::capture
