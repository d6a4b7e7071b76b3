#include "analysis/timeline/idle_time.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

/// Null if the map is full.
template <class Key, class Value>
Value* place_in(std::map<Key, Value>& places, const Key& key) {
  return places.size() < IdleTime::max_places || places.contains(key) ? &places[key] : nullptr;
}

/// Where work is queued, a gap is the GPU's own, and matters only beside very short kernels.
bool graph_would_close(const Gap& gap) {
  return gap.after.kind == EventKind::kernel && gap.causes[Cause::launch] == gap.length_ns &&
         gap.length_ns <= longest_launch_ns &&
         (!gap.queued || 2 * gap.length_ns >= gap.after.length_ns);
}

Total one_off_part(const Recurrence& pause) {
  return pause.count < fewest_repeats ? pause.ns : pause.longest_ns;
}

}  // namespace

void Recurrence::add(Total one_ns) {
  ++count;
  ns += one_ns;
  longest_ns = std::max(longest_ns, one_ns);
}

void PauseCost::add(const Gap& gap, Cause cause) {
  const Total ns = gap.causes[cause];
  GapOrigins origins;
  for (const GapShare& share : gap.shares) {
    if (share.cause == cause) origins.credited.add(share.origin, share.ns);
  }
  origins.before.add(gap.before.origin, ns);
  origins.after.add(gap.after.origin, ns);
  if (ns > times.longest_ns) std::swap(origins, longest);
  for (const auto way : {&GapOrigins::credited, &GapOrigins::before, &GapOrigins::after})
    (usual.*way).merge(origins.*way);
  times.add(ns);
}

OriginTimes IdleTime::late_launches() const {
  OriginTimes times;
  for (const auto& [origin, ns] : late_launches_) times.add(origin, ns);
  return times;
}

void IdleTime::add(const Gap& gap) {
  totals_ += gap.causes;
  untraced_ns_ += gap.untraced_ns;
  unseen_ns_ += gap.unseen_ns;
  if (gap.queued) queued_ns_ += gap.causes[Cause::launch];
  if (gap.causes[Cause::launch] > 0)
    by_origin_[gap.after.origin][Cause::launch] += gap.causes[Cause::launch];
  for (const auto& [cause, origin, ns] : gap.shares) by_origin_[origin][cause] += ns;
  if (graph_would_close(gap)) {
    between_launches_.add(gap.length_ns);
    late_launches_[gap.after.origin] += gap.length_ns;
  }
  if (gap.causes[Cause::launch] != gap.length_ns) add_pauses(gap);
  add_wait(gap);
  keep_if_long(gap);
}

void IdleTime::add_pauses(const Gap& gap) {
  for (const Cause cause : {Cause::alloc, Cause::free, Cause::load, Cause::host}) {
    if (gap.causes[cause] == 0) continue;
    PauseCost* pause = place_in(pauses_, {cause, gap.before.name, gap.after.name, gap.range});
    if (pause == nullptr) continue;
    one_off_ns_ -= one_off_part(pause->times);
    pause->add(gap, cause);
    one_off_ns_ += one_off_part(pause->times);
  }
}

void IdleTime::add_wait(const Gap& gap) {
  if (gap.wait) {
    const WaitSite site{gap.wait->name, gap.before.name, gap.before.kind == EventKind::read_back,
                        gap.wait->range};
    WaitCost* cost = place_in(waits_, site);
    if (cost != nullptr) cost->blocked.add(gap.wait->length_ns);
    const Total lead_ns = std::max<Total>(gap.wait->length_ns, gap.causes[Cause::wait]);
    if (lead_ns > lead_ns_) {
      lead_ns_ = lead_ns;
      waiter_ = cost;
      waiter_origin_ = gap.wait->origin;
    }
  }
  if (gap.queued || gap.unseen_ns > 0 || lead_ns_ == 0) return;
  const Total hidden_ns = std::min(lead_ns_, gap.length_ns);
  lead_ns_ -= hidden_ns;
  if (waiter_ == nullptr) return;
  waiter_->idle_ns += hidden_ns;
  waiter_->origins.add(waiter_origin_, hidden_ns);
}

void IdleTime::keep_if_long(const Gap& gap) {
  const auto rank = [](const Gap& each) {
    return std::tuple(-each.length_ns, each.start_ns, each.after.device, each.after.name);
  };
  if (longest_.size() == max_longest) {
    if (gap.length_ns < longest_.back().length_ns || rank(gap) >= rank(longest_.back())) return;
    longest_.pop_back();
  }
  longest_.insert(std::ranges::upper_bound(longest_, rank(gap), {}, rank), gap);
}

}  // namespace gpuprofile::tool
