#include "analysis/timeline/gap_finder.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace gpuprofile::tool {
namespace {

/// Work begins within this long of its launch, unless it has to queue.
constexpr int64_t launch_latency_ns = 20'000;
/// By how much the host's clock and the GPU's may disagree.
constexpr int64_t clock_slack_ns = 3'000;
/// With no profiler, a graph's work begins within about this long of its launch.
constexpr int64_t graph_latency_ns = 10'000;

/// What tracing adds to the host's time for one launch. It goes with the speed of the host, as the
/// call's own time does, unless that was held up. docs/performance.md has the measurements.
int64_t cost_of_tracing(const Event& work) {
  constexpr int64_t longest_call_ns = 10'000;
  return std::min(work.spent_ns, longest_call_ns) * 3 / 5;
}

}  // namespace

ByCause& ByCause::operator+=(const ByCause& other) {
  std::ranges::transform(ns, other.ns, ns.begin(), std::plus());
  return *this;
}

Total ByCause::total() const { return std::accumulate(ns.begin(), ns.end(), Total{0}); }

Cause ByCause::largest() const {
  const auto ns_of = [&](const CauseRow& row) { return (*this)[row.cause]; };
  return std::ranges::max_element(all_causes, {}, ns_of)->cause;
}

void GapFinder::Calls::add(const Event& call, Total from_ns, Total to_ns) {
  const Total part_ns = call.overlap_ns(from_ns, to_ns);
  ns[std::ranges::find(all_causes, call.kind, &CauseRow::call)->cause] += part_ns;
  if (part_ns > longest_ns) {
    longest_ns = part_ns;
    longest = call.name;
  }
  const bool ends_here = call.end_ns() >= from_ns - clock_slack_ns && call.end_ns() <= to_ns;
  if (call.kind == EventKind::wait && ends_here && (!wait || call.length_ns > wait->length_ns))
    wait = call;
}

[[gnu::flatten]] void GapFinder::add(const Event& event, Gap& gap) {
  gap.length_ns = 0;
  gap_ = &gap;
  if (event.is_work() || event.kind == EventKind::interval) {
    add_work(event);
  } else if (event.kind == EventKind::window) {
    add_window(event.start_ns);
  } else if (event.kind == EventKind::range) {
    add_range(event);
  } else if (event.kind != EventKind::host_sample) {
    add_call(event);
  }
}

void GapFinder::add_range(const Event& range) {
  constexpr size_t crowded = 512;
  std::vector<Event>& ranges = threads_[range.thread].ranges;
  if (ranges.size() == crowded) {
    // One that has ended with less than half of the gap so far can never have most of it.
    const Total from_ns = last_ ? last_->end_ns() : range.start_ns;
    std::erase_if(ranges, [&](const Event& old) {
      return old.end_ns() <= range.start_ns && 2 * old.overlap_ns(from_ns, range.start_ns) <=
                                                   std::max<Total>(range.start_ns - from_ns, 0);
    });
    if (ranges.size() > crowded / 2) ranges.erase(ranges.begin(), ranges.end() - (crowded / 2));
  }
  ranges.push_back(range);
}

void GapFinder::add_call(const Event& call) {
  if (call.kind == EventKind::wait) waits_ = {call, waits_[0]};
  // The time that it waits would have been longer by as much.
  if (call.kind == EventKind::wait) owed_ns_ = std::max<int64_t>(owed_ns_ - call.length_ns, 0);
  if (call.loaded == Loaded::library) library_loaded_ns_ = call.start_ns;
  if (call.loaded == Loaded::module) module_loaded_ns_ = call.start_ns;
  Thread& caller = threads_[call.thread];
  if (caller.latest && call.end_ns() <= caller.latest->end_ns()) return;  // It is inside that one.
  if (caller.latest && last_) {
    if (std::exchange(caller.since_ns, last_->end_ns()) != last_->end_ns()) caller.earlier = {};
    caller.earlier.add(*caller.latest, caller.since_ns, call.start_ns);
  }
  caller.latest = call;
}

void GapFinder::add_window(int64_t opened_ns) {
  constexpr size_t most_queued = 4096;
  if (windows_ns_.size() == most_queued) windows_ns_.pop_front();
  windows_ns_.push_back(opened_ns);
}

OptionalInt GapFinder::take_window(const Event& work) {
  OptionalInt opened_ns;
  for (; !windows_ns_.empty() && windows_ns_.front() <= work.asked_ns(); windows_ns_.pop_front())
    opened_ns = windows_ns_.front();
  return opened_ns;
}

// Field by field, since building a whole Gap costs more than all else that is done for one.
void GapFinder::begin_gap(const Event& work) {
  gap_->start_ns = last_->end_ns();
  gap_->length_ns = work.start_ns - gap_->start_ns;
  gap_->before = *last_;
  gap_->after = work;
  for (const CauseRow& row : all_causes) gap_->causes[row.cause] = 0;
  gap_->untraced_ns = gap_->unseen_ns = 0;
  gap_->shares.clear();
  gap_->call.reset();
  gap_->wait.reset();
  gap_->range = RangeTree::root;
  gap_->own_ns = 0;
  gap_->loaded = library_loaded_ns_ >= gap_->start_ns ? Loaded::library : Loaded::nothing;
  if (module_loaded_ns_ >= gap_->start_ns) gap_->loaded = Loaded::module;
}

void GapFinder::add_work(const Event& work) {
  const OptionalInt opened_ns = take_window(work);
  if (last_ && work.start_ns > last_->end_ns()) {
    begin_gap(work);
    const bool launched = work.launch_ns != Event::never;
    if (opened_ns) {
      // Only from the start of tracing to the launch is it known what the host did.
      const Total known_ns =
          std::min(work.asked_ns(), work.start_ns) - std::max<Total>(*opened_ns, gap_->start_ns);
      gap_->untraced_ns = gap_->causes[Cause::unknown] =
          gap_->length_ns - std::max<Total>(known_ns, 0);
    } else {
      gap_->unseen_ns = gap_->causes[Cause::unknown] = unseen_part();
    }
    gap_->queued = launched && !opened_ns && gap_->unseen_ns == 0 &&
                   Total{work.launch_ns} + work.spent_ns + launch_latency_ns <= gap_->start_ns;
    // Other threads, which may sit in a wait for ever, hold nothing up.
    const Thread* next = thread(work.thread);
    const Thread* previous = last_->thread != work.thread ? thread(last_->thread) : nullptr;
    if (!launched || Total{work.launch_ns} + work.spent_ns > gap_->start_ns) {
      for (const Thread* each : {next, previous}) {
        if (each != nullptr) blame_calls(*each);
      }
    }
    if (opened_ns || gap_->unseen_ns > 0) gap_->wait.reset();
    blame_the_rest();
    if (gap_->wait || gap_->length_ns > gap_->causes[Cause::launch] ||
        gap_->length_ns > longest_launch_ns) {
      gap_->range = range_of(next);
      if (gap_->range == RangeTree::root) gap_->range = range_of(previous);
    }
  }
  if (by_cupti_ && work.kind != EventKind::graphed) add_own_cost(work);
  if (!last_ || work.end_ns() > last_->end_ns()) last_ = work;
}

void GapFinder::add_own_cost(const Event& work) {
  // A host that waits for this work, or for room in the queue, had time to spare.
  const bool is_awaited = waits_[0].kind == EventKind::wait && work.launch_ns < waits_[0].end_ns();
  if (work.spent_ns > longest_launch_ns) owed_ns_ = 0;
  if (!is_awaited) owed_ns_ += cost_of_tracing(work);
  if (gap_->length_ns == 0 || gap_->queued) return;
  const Total known_ns = gap_->length_ns - gap_->causes[Cause::unknown];
  gap_->own_ns = std::min<Total>(owed_ns_, known_ns);
  owed_ns_ -= static_cast<int64_t>(gap_->own_ns);
}

// Only the end of a wait shows that the GPU had nothing left to do.
Total GapFinder::unseen_part() const {
  if (!unseen_.from_ns || gap_->after.start_ns <= *unseen_.from_ns ||
      gap_->length_ns <= launch_latency_ns)
    return 0;
  if (unseen_.from_host) return gap_->length_ns;
  for (const Event& wait : waits_) {
    const Total waited_ns = wait.end_ns() - gap_->start_ns;
    if (wait.kind != EventKind::wait || waited_ns < -clock_slack_ns ||
        wait.end_ns() > gap_->after.asked_ns())
      continue;
    return waited_ns > launch_latency_ns ? std::min(waited_ns, gap_->length_ns) : 0;
  }
  return gap_->length_ns;
}

Total GapFinder::unseen_at_end_ns() const {
  const Event& wait = waits_[0];
  if (!unseen_.from_ns || !last_ || wait.length_ns <= launch_latency_ns) return 0;
  const Total waited_ns = wait.end_ns() - last_->end_ns();
  return waited_ns > launch_latency_ns ? waited_ns : 0;
}

GapFinder::Thread* GapFinder::thread(uint32_t id) {
  const auto found = threads_.find(id);
  return found == threads_.end() ? nullptr : &found->second;
}

GapFinder::Calls GapFinder::calls_of(const Thread& thread) const {
  Calls calls = thread.since_ns == gap_->start_ns ? thread.earlier : Calls();
  // A call that began after the launch, such as the wait for it, did not delay it.
  const Event& work = gap_->after;
  if (work.launch_ns == Event::never || thread.latest->start_ns <= work.launch_ns)
    calls.add(*thread.latest, gap_->start_ns, work.start_ns);
  return calls;
}

void GapFinder::blame_calls(const Thread& thread) {
  if (!thread.latest || thread.latest->end_ns() < gap_->start_ns - clock_slack_ns) return;
  Calls calls = calls_of(thread);
  if (gap_->unseen_ns > 0) calls.ns[Cause::wait] = 0;
  Total left_ns = gap_->length_ns - gap_->causes.total();
  for (const CauseRow& row : all_causes) {
    const Total part_ns = std::min(calls.ns[row.cause], left_ns);
    gap_->causes[row.cause] += part_ns;
    left_ns -= part_ns;
  }
  if (!gap_->call) gap_->call = calls.longest;
  if (!gap_->wait) gap_->wait = calls.wait;
}

// What no call accounts for is the time until the next launch, and the time that the launch took.
// While they are brief, a wait is to blame for them, since it left the GPU with nothing queued.
void GapFinder::blame_the_rest() {
  const Event& work = gap_->after;
  const Total rest_ns = gap_->length_ns - gap_->causes.total();
  const bool launched = work.launch_ns != Event::never;
  // Once the launch has begun, no call can be holding it up.
  const bool known = knows_calls_ || (launched && work.launch_ns <= gap_->start_ns);
  if (!known || work.kind == EventKind::interval || gap_->before.kind == EventKind::interval) {
    gap_->causes[Cause::unknown] += rest_ns;
    return;
  }
  Total launching_ns = launched && gap_->untraced_ns == 0
                           ? std::clamp<Total>(Total{work.start_ns} - work.launch_ns, 0, rest_ns)
                           : 0;
  const Total away_ns = rest_ns - launching_ns;
  const Cause brief = gap_->wait && away_ns <= longest_launch_ns ? Cause::wait : Cause::launch;
  gap_->causes[away_ns > longest_launch_ns ? Cause::host : brief] += away_ns;
  if (work.follows_callback && launching_ns > launch_latency_ns) {
    gap_->causes[Cause::callback] = launching_ns;
    return;
  }
  if (work.kind == EventKind::graphed && launching_ns > 0) {
    const Total call_ends_ns =
        std::min<Total>(Total{work.launch_ns} + work.spent_ns, work.start_ns);
    const Total slowed_from_ns = std::max(Total{work.launch_ns} + graph_latency_ns, gap_->start_ns);
    gap_->causes[Cause::tracing] =
        std::clamp<Total>(call_ends_ns - slowed_from_ns, 0, launching_ns);
    launching_ns -= gap_->causes[Cause::tracing];
  }
  gap_->causes[launching_ns > longest_launch_ns ? Cause::launch : brief] += launching_ns;
}

RangeId GapFinder::range_of(const Thread* thread) const {
  if (thread == nullptr) return RangeTree::root;
  const auto found =
      std::find_if(thread->ranges.rbegin(), thread->ranges.rend(), [&](const Event& range) {
        return 2 * range.overlap_ns(gap_->start_ns, gap_->after.start_ns) > gap_->length_ns;
      });
  return found == thread->ranges.rend() ? RangeTree::root : found->range;
}

}  // namespace gpuprofile::tool
