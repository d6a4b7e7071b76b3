#include "analysis/timeline/habits.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpuprofile::tool {
namespace {

/// No compiler is quicker.
constexpr Total shortest_compile_ns = 5'000'000;

/// Null if the map is full.
template <class Key, class Value>
Value* place_in(std::map<Key, Value>& places, const Key& key) {
  return places.size() < Habits::max_places || places.contains(key) ? &places[key] : nullptr;
}

/// Where work is queued, a gap is the GPU's own, and matters only beside very short kernels.
bool graph_would_close(const Gap& gap) {
  return gap.after.kind == EventKind::kernel && gap.causes[Cause::launch] == gap.length_ns &&
         gap.length_ns <= longest_launch_ns &&
         (!gap.queued || 2 * gap.length_ns >= gap.after.length_ns);
}

bool may_have_compiled(const Gap& gap) {
  return gap.loaded != Loaded::nothing &&
         gap.causes[Cause::host] + gap.causes[Cause::load] >= shortest_compile_ns;
}

/// That much of the gap, less its part of what tracing added.
int64_t programs_own(const Gap& gap, Total ns) {
  return saturated(ns - part_of(gap.own_ns, ratio(ns, gap.length_ns)));
}

void add_to(PauseCost& cost, const Gap& gap, std::initializer_list<Cause> causes) {
  Total all_ns = 0;
  for (const GapShare& share : gap.shares) {
    if (std::ranges::count(causes, share.cause) == 0) continue;
    cost.origins.add(share.origin, share.ns);
    all_ns += share.ns;
  }
  cost.Instances::add(gap.instance(), programs_own(gap, all_ns));
  cost.before.add(gap.before.origin, all_ns);
  cost.after.add(gap.after.origin, all_ns);
}

}  // namespace

void PauseCost::merge(const PauseCost& other) {
  Occurrences::merge(other);
  before.merge(other.before);
  after.merge(other.after);
}

void Habits::add(const Gap& gap) {
  if (graph_would_close(gap))
    late_launches_.add(gap.instance(), saturated(gap.length_ns - gap.own_ns), gap.after.origin);
  if (gap.loaded == Loaded::module && may_have_compiled(gap)) {
    add_compile(gap);
  } else if (gap.causes[Cause::launch] != gap.length_ns) {
    add_pauses(gap);
  }
  add_wait(gap);
  add_slack(gap);
}

void Habits::add_compile(const Gap& gap) {
  add_to(compiles_, gap, {Cause::host, Cause::load});
  one_off_ns_ += gap.causes[Cause::host] + gap.causes[Cause::load];
  if (!first_compile_ || gap.instance() < *first_compile_) first_compile_ = gap.instance();
}

void Habits::add_pauses(const Gap& gap) {
  for (const Cause cause : {Cause::alloc, Cause::free, Cause::load, Cause::host, Cause::callback}) {
    if (gap.causes[cause] == 0) continue;
    const bool compiles = (cause == Cause::host || cause == Cause::load) && may_have_compiled(gap);
    Lengths* lengths =
        place_in(device_pauses_, {cause, gap.before.name, gap.after.name, gap.range, compiles});
    if (lengths == nullptr) continue;
    const auto bits = std::bit_width(static_cast<uint64_t>(saturated(gap.causes[cause])));
    add_to((*lengths)[static_cast<int>(bits)], gap, {cause});
  }
}

void Habits::add_wait(const Gap& gap) {
  if (gap.wait) {
    // A host that has fetched data has to wait for it before it can work on it.
    const Total lead_ns =
        std::max<Total>(gap.before.downloads ? 0 : gap.wait->length_ns, gap.causes[Cause::wait]);
    if (lead_ns > waiting_.lead_ns || gap.before.downloads) {
      close_wait();
      waiting_ = {.site = {gap.wait->name, gap.before.name, gap.before.kind, gap.before.downloads,
                           gap.wait->range},
                  .call = *gap.wait,
                  .lead_ns = lead_ns};
    }
  }
  if (gap.queued || gap.unseen_ns > 0 || gap.untraced_ns > 0 || waiting_.lead_ns == 0) return;
  // Work that is slow to start once launched is waiting for something else, such as its turn.
  const Total start_delay_ns = gap.after.start_delay_ns();
  const Total others_ns = std::max(start_delay_ns > longest_launch_ns ? start_delay_ns : 0,
                                   gap.causes[Cause::callback]) +
                          gap.causes[Cause::tracing];
  const Total hidden_ns =
      std::clamp<Total>(gap.length_ns - others_ns - gap.own_ns, 0, waiting_.lead_ns);
  waiting_.lead_ns -= hidden_ns;
  waiting_.idle_ns += hidden_ns;
  waiting_.until_ns = gap.after.start_ns;
}

void Habits::close_wait() {
  const Waiting wait = std::exchange(waiting_, {});
  Occurrences* cost = wait.idle_ns > 0 ? place_in(device_waits_, wait.site) : nullptr;
  if (cost == nullptr) return;
  const int64_t from_ns = wait.call.start_ns;
  cost->add(Instance{from_ns, saturated(wait.until_ns - from_ns), wait.call.process},
            saturated(wait.idle_ns), wait.call.origin);
}

void Habits::add_slack(const Gap& gap) {
  if (gap.queued) return;
  const Total fed_ns = gap.start_ns - fed_from_ns_.value_or(gap.before.start_ns);
  const Total late_ns = gap.causes[Cause::host] + gap.causes[Cause::launch];
  if (!gap.wait && 10 * late_ns > fed_ns) slack_ns_ += fed_ns;
  fed_from_ns_ = gap.after.start_ns;
}

// A gap recurs if enough others at its place are within about a factor of two of its length.
void Habits::keep_recurring(Pause place, const Lengths& lengths) {
  for (const auto& [bits, cost] : lengths) {
    int64_t alike = 0;
    for (auto near = lengths.lower_bound(bits - 1); near != lengths.upper_bound(bits + 1); ++near)
      alike += near->second.count();
    place.is_frequent = alike >= fewest_repeats;
    if (!place.is_frequent) one_off_ns_ += cost.total_ns();
    PauseCost* kept = alike >= fewest_repeats_in_a_loop ? place_in(pauses_, place) : nullptr;
    if (kept != nullptr) kept->merge(cost);
  }
}

void Habits::end_device() {
  close_wait();
  for (const auto& [place, lengths] : std::exchange(device_pauses_, {}))
    keep_recurring(place, lengths);
  for (const auto& [site, cost] : std::exchange(device_waits_, {})) {
    Occurrences* kept = cost.count() >= fewest_repeats ? place_in(waits_, site) : nullptr;
    if (kept != nullptr) kept->merge(cost);
  }
  fed_from_ns_.reset();
}

}  // namespace gpuprofile::tool
