#include "analysis/timeline/gap_sharer.h"

#include <algorithm>
#include <utility>

#include "model/portion.h"

namespace gpuprofile::tool {

void GapSharer::add(const Event& event, Gap& gap) {
  if (!event.is_work() && event.kind != EventKind::interval) {
    if (event.kind == EventKind::host_sample) return add_to_trail(Cause::host, event);
    const auto* row = std::ranges::find(all_causes, event.kind, &CauseRow::call);
    if (row != all_causes.end()) add_to_trail(row->cause, event);
    return;
  }
  if (gap.length_ns > 0 && gap.causes[Cause::launch] != gap.length_ns) {
    for (const CauseRow& row : all_causes) {
      if (row.cause != Cause::launch && row.cause != Cause::unknown && gap.causes[row.cause] > 0)
        share(row.cause, gap);
    }
  }
  if (event.end_ns() > idle_from_ns_) {
    idle_from_ns_ = event.end_ns();
    last_thread_ = event.thread;
  }
}

void GapSharer::add_to_trail(Cause cause, const Event& event) {
  const auto [found, is_new] = trails_.try_emplace({cause, event.thread}, Trail{event});
  Trail& trail = found->second;
  if (is_new || event.end_ns() <= trail.latest.end_ns()) return;
  if (std::exchange(trail.since_ns, idle_from_ns_) != idle_from_ns_) trail.earlier.clear();
  if (idle_from_ns_)
    trail.earlier.add(trail.latest.origin, trail.latest.overlap_ns(*idle_from_ns_, event.start_ns));
  trail.latest = event;
}

OriginTimes GapSharer::times_before(const Event& next, const Trail& trail) const {
  OriginTimes times = trail.since_ns == idle_from_ns_ ? trail.earlier : OriginTimes();
  // What began after the launch, such as the wait for it, did not delay it.
  if (trail.latest.start_ns <= next.asked_ns())
    times.add(trail.latest.origin, trail.latest.overlap_ns(*idle_from_ns_, next.start_ns));
  return times;
}

OriginTimes GapSharer::times_before(const Event& next, Cause cause) {
  for (const uint32_t thread : {next.thread, last_thread_}) {
    const auto trail = trails_.find({cause, thread});
    if (trail == trails_.end()) continue;
    if (OriginTimes times = times_before(next, trail->second); times.total_ns() > 0) return times;
  }
  // PyTorch's autograd thread runs no Python: it works for a thread that waits in backward().
  OriginTimes all;
  if (cause != Cause::host) return all;
  for (auto trail = trails_.lower_bound({cause, 0}); trail != trails_.end();) {
    all.merge(times_before(next, trail->second));
    const bool is_over = trail->second.latest.end_ns() <= *idle_from_ns_;
    trail = is_over ? trails_.erase(trail) : std::next(trail);
  }
  return all;
}

void GapSharer::share(Cause cause, Gap& gap) {
  // The wait that emptied the GPU is to blame, though it may have ended as the gap began.
  const bool is_one_wait = cause == Cause::wait && gap.wait;
  OriginTimes times = is_one_wait ? OriginTimes() : times_before(gap.after, cause);
  if (times.total_ns() == 0) times.add(is_one_wait ? gap.wait->origin : Origins::none, 1);
  Total weights = 0;
  for (const auto& [origin, ns] : times.entries()) weights += ns;
  for (Portion portion = Portion::start_of(weights); const auto& [origin, ns] : times.entries()) {
    portion = portion.next(ns);
    gap.shares.push_back({.cause = cause,
                          .origin = origin != Origins::none ? origin : gap.after.origin,
                          .ns = portion.of(gap.causes[cause])});
  }
}

OriginTimes GapSharer::last_samples() {
  if (!idle_from_ns_) return {};
  return times_before({.start_ns = INT64_MAX, .thread = last_thread_}, Cause::host);
}

}  // namespace gpuprofile::tool
