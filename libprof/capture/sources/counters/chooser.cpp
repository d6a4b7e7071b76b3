#include "capture/sources/counters/chooser.h"

#include <algorithm>

namespace gpuprofile::capture {
namespace {

using Rule = LaunchChoice::Rule;

/// Those never counted come first, by weight, and then those counted longest ago.
bool comes_before(const Chooser::History& one, const Chooser::History& other) {
  return std::pair(one.last_turn, other.gpu_ns) < std::pair(other.last_turn, one.gpu_ns);
}

/// For how many launches it is worth waiting until one like these comes again.
int64_t patience_with(const Chooser::History& history, int64_t least) {
  constexpr int64_t most = 20'000;
  return std::min((2 * history.longest_gap) + least, most);
}

/// A budget saves up while it waits for a kernel, but the launches that pass while a round waits
/// for a shape are lost.
constexpr int64_t least_patience_with_kernel = 64;
constexpr int64_t least_patience_with_shape = 8;

}  // namespace

Chooser::Sighting Chooser::see(const KnownKernel& kernel, const cupti::LaunchRequest& request) {
  if (stopped_) return {};
  const Lock lock(mutex_);
  if (++now_ == 1 && has_budget()) budget_.begin(monotonic_ns());
  History& whole = kernels_[&kernel];
  if (whole.launches == 0) whole.accepted = accepts(kernel);
  note_launch(whole);
  if (!whole.accepted) return {};

  Sighting sighting{&whole, &whole};
  if (choice_.count > 0 || spreads_) {
    const Shape shape{&kernel, request.grid, request.block, request.smem_dynamic};
    if (shapes_.size() == max_shapes && !shapes_.contains(shape)) {
      overflowed_ = true;
      if (awaited_ == &whole) end_turn(whole);
      return {};
    }
    sighting.shape = &shapes_[shape];
    note_launch(*sighting.shape);
  }
  sighting.ordinal = sighting.shape->launches;
  sighting.moment = now_;
  sighting.due = is_due(sighting);
  any_was_due_ |= sighting.due;
  return sighting;
}

Chooser::Obstacle Chooser::obstacle() {
  const Lock lock(mutex_);
  if (now_ == 0 || any_was_due_ || stopped_) return Obstacle::none;
  const auto is_accepted = [](const auto& entry) { return entry.second.accepted; };
  return std::ranges::any_of(kernels_, is_accepted) ? Obstacle::budget : Obstacle::filter;
}

Chooser::Reach Chooser::reach() {
  const Lock lock(mutex_);
  Reach reach;
  for (const auto& [known, kernel] : kernels_) {
    if (!kernel.accepted) continue;
    reach.launches += kernel.launches;
    reach.launches_chosen += kernel.turns;
    ++reach.kernels;
    reach.kernels_chosen += kernel.turns > 0 ? 1 : 0;
    reach.gpu_ns += kernel.gpu_ns;
    reach.gpu_ns_of_kernels_chosen += kernel.turns > 0 ? kernel.gpu_ns : 0;
  }
  return reach;
}

bool Chooser::is_named(const KnownKernel& kernel) const {
  return std::ranges::any_of(filter_.include, [&](const std::string& given) {
    return given == kernel.name || given == kernel.signature;
  });
}

bool Chooser::claim(const Sighting& sighting) {
  const Lock lock(mutex_);
  if (!is_due(sighting)) return false;
  take_turn(sighting);
  return true;
}

void Chooser::give_turn(const Sighting& sighting) {
  const Lock lock(mutex_);
  take_turn(sighting);
}

void Chooser::take_turn(const Sighting& sighting) {
  ++sighting.shape->times_counted;
  ++sighting.kernel->turns;
  sighting.shape->next_due = sighting.ordinal + std::min(choice_.count, INT64_MAX / 2);
  sighting.shape->last_turn = now_;
  end_turn(*sighting.kernel);
}

void Chooser::refund(const Sighting& sighting) {
  const Lock lock(mutex_);
  --sighting.shape->times_counted;
  --sighting.kernel->turns;
  sighting.shape->next_due = 0;
  sighting.shape->last_turn = 0;
}

void Chooser::needs_no_more(const Sighting& sighting) {
  const Lock lock(mutex_);
  if (choice_.rule == Rule::first) sighting.shape->times_counted = choice_.count;
}

bool Chooser::has_had_turn(const Sighting& sighting) {
  const Lock lock(mutex_);
  return sighting.shape->times_counted > 0;
}

void Chooser::pass_over(const Sighting& sighting) {
  const Lock lock(mutex_);
  end_turn(*sighting.kernel);
}

bool Chooser::is_overdue(const Sighting& earlier, const Sighting& now) {
  const Lock lock(mutex_);
  return now.moment - earlier.moment > patience_with(*earlier.shape, least_patience_with_shape);
}

// Not by `now_`, which is at the end of a graph while its nodes are still being run.
bool Chooser::has_stopped(const Sighting& earlier, const Sighting& now) {
  const Lock lock(mutex_);
  const History& shape = *earlier.shape;
  return now.moment - shape.last_seen > patience_with(shape, least_patience_with_shape);
}

bool Chooser::has_waited_longer(const Sighting& one, const Sighting& other) {
  const Lock lock(mutex_);
  return one.shape->last_turn < other.shape->last_turn;
}

void Chooser::charge(Duration held) {
  if (!has_budget()) return;
  const Lock lock(mutex_);
  budget_.charge(held, monotonic_ns());
}

void Chooser::add_gpu_time(const std::unordered_map<const KnownKernel*, int64_t>& gpu_ns) {
  const Lock lock(mutex_);
  for (const auto& [kernel, ns] : gpu_ns) kernels_[kernel].gpu_ns += ns;
}

void Chooser::note_launch(History& history) const {
  if (history.launches++ > 0) {
    history.longest_gap = std::max(history.longest_gap, now_ - history.last_seen);
  }
  history.last_seen = now_;
}

void Chooser::end_turn(History& kernel) {
  kernel.last_turn = now_;
  awaited_ = nullptr;
}

bool Chooser::is_absent(const History& kernel) const {
  return now_ - kernel.last_seen > patience_with(kernel, least_patience_with_kernel);
}

bool Chooser::is_due(const Sighting& sighting) {
  switch (choice_.rule) {
    case Rule::first:
      return sighting.shape->times_counted < choice_.count;
    case Rule::every:
      return sighting.ordinal >= sighting.shape->next_due;
    case Rule::budget:
      return can_afford() && is_next_in_line(*sighting.kernel);
    default:
      return true;
  }
}

bool Chooser::is_next_in_line(const History& kernel) {
  if (kernel.gpu_ns == 0) return false;
  if (awaited_ == nullptr || is_absent(*awaited_)) {
    awaited_ = &kernel;
    for (const auto& [known, other] : kernels_) {
      const bool in_line = other.accepted && other.gpu_ns > 0 && !is_absent(other);
      if (in_line && comes_before(other, *awaited_)) awaited_ = &other;
    }
  }
  return !comes_before(*awaited_, kernel);
}

}  // namespace gpuprofile::capture
