// The timeline's two walks over its events. Each step of a walk depends on the one before, so
// the cores share a walk by its stages.
#include <memory>
#include <utility>

#include "analysis/logged_settings.h"
#include "analysis/timeline/chains.h"
#include "analysis/timeline/crowding.h"
#include "analysis/timeline/gap_sharer.h"
#include "analysis/timeline/launch_order.h"
#include "analysis/timeline/timeline.h"
#include "format/launch_row.h"

namespace gpuprofile::tool {
namespace {

/// With calls being logged, a log that has no `call` line shows that the program made none.
bool was_set_to_log_calls(const Process& process) {
  return process.format != table_format && logged_switch(process, "trace.calls") != false;
}

bool was_traced_by_cupti(const ProcessSummary& process) {
  return !process.process.cupti_version.empty();
}

int64_t sms_of(const ProcessSummary& process, int32_t device) {
  const auto found = process.devices.find(device);
  return found == process.devices.end() ? 0 : std::max<int64_t>(found->second.sms.value_or(0), 0);
}

/// One worker's T, which shares no cache line with the next one's.
template <class T>
struct alignas(cache_line_bytes) Own : T {
  using T::T;
};

/// Each run of events with the same key is one walk. `stages` gets them in batches, each with the
/// place for its Walk and whether it is that walk's last. It leaves the sorter empty.
template <class Walk>
void walk_each(auto& sorter, size_t workers, auto&& key_of, auto&& stages) {
  constexpr size_t events_per_batch = 2048;
  const Event* after_batch = sorter.first();
  std::shared_ptr<std::optional<Walk>> current;
  std::vector<Own<std::vector<Event>>> buffers(workers);
  Pipeline::run(workers, [&](Pipeline::Batch& batch) {
    std::vector<Event>& events = buffers[batch.worker()];
    events.clear();
    decltype(current) walk;
    bool are_last = false;
    batch.in_order([&] {
      // A local, since other threads read what lies beside `after_batch`.
      const Event* next = after_batch;
      while (next != nullptr && !are_last && events.size() < events_per_batch) {
        events.push_back(*next);
        next = sorter.next();
        are_last = next == nullptr || key_of(*next) != key_of(events[0]);
      }
      after_batch = next;
      if (!current) current = std::make_shared<std::optional<Walk>>();
      walk = are_last ? std::exchange(current, nullptr) : current;
    });
    if (!events.empty()) stages(batch, *walk, events, are_last);
    return !events.empty();
  });
  sorter.clear();
}

}  // namespace

/// One process, in the order of launch.
class Timeline::HostWalk {
 public:
  HostWalk(Timeline& timeline, RangeTree& tree, const ProcessSummary& process)
      : tree_(tree),
        facts_(timeline.facts_[process.id]),
        ranges_(timeline.range_totals_, tree, process.process.pid),
        is_whole_(process.exited() && !facts_.ends_early),
        rhythm_(/*must_repeat=*/process.process.block_only) {
    facts_.has_calls |= facts_.has_launch_times && was_set_to_log_calls(process.process);
    const auto busiest =
        std::ranges::max_element(facts_.devices, {}, [](const auto& use) { return use.second; });
    if (busiest != facts_.devices.end()) facts_.main_device = busiest->first;
    if (facts_.given_steps != nullptr) {
      facts_.main_device = facts_.given_steps->device;
    } else {
      facts_.step_range = choose_step_range(facts_.range_uses, tree);
    }
  }

  void add(Event& event) {
    if (event.is_work()) add_work(event);
    if (event.kind == EventKind::range) add_range(event);
    if (event.kind == EventKind::callback) has_callback_ = true;
    if (event.loaded != Loaded::nothing) rhythm_.add_load();
  }

  // Ranges that repeat with no work in them, as a data loader's may, mark no steps.
  void finish() {
    if (steps_with_work_ >= fewest_steps || facts_.given_steps != nullptr) return;
    facts_.step_range.reset();
    facts_.rhythm = rhythm_.rhythm(is_whole_);
  }

 private:
  void give_step(Event& work) const {
    const std::vector<StepSpan>& all = facts_.given_steps->spans;
    const auto later = std::ranges::upper_bound(all, std::pair(work.asked_ns(), work.start_ns), {},
                                                &StepSpan::first);
    if (later == all.begin() || work.start_ns >= all.back().end_ns) return;
    work.step = static_cast<int32_t>(later - all.begin() - 1);
    work.number = static_cast<int32_t>(later[-1].number);
  }

  void add_range(const Event& range) {
    ranges_.open(range);
    if (range.range != facts_.step_range) return;
    ++step_;
    number_ = tree_[range.range].name.find('*') != std::string::npos ? range.number : Event::none;
    step_has_work_ = false;
  }

  void add_work(Event& work) {
    work.range = ranges_.attribute(work);
    work.follows_callback = std::exchange(has_callback_, false);
    if (step_ != Event::none &&
        work.launch_ns < facts_.range_uses[*facts_.step_range].last_end_ns) {
      work.step = step_;
      work.number = number_;
      steps_with_work_ += std::exchange(step_has_work_, true) ? 0 : 1;
    }
    if (work.device == facts_.main_device) {
      if (facts_.given_steps != nullptr) give_step(work);
      rhythm_.add(work);
      work.range = RangeId{position_++};
    }
  }

  const RangeTree& tree_;
  ProcessFacts& facts_;
  RangeTotals::Walk ranges_;
  /// Its last step was logged to the end.
  bool is_whole_;
  RhythmFinder rhythm_;
  bool has_callback_ = false;
  uint32_t position_ = 0;
  int32_t step_ = Event::none;
  int32_t number_ = Event::none;
  bool step_has_work_ = false;
  int64_t steps_with_work_ = 0;
};

/// One process's use of one device, in the order of start. Its stages run at once, on
/// different events, so each has its own members.
class Timeline::DeviceWalk {
 public:
  DeviceWalk(Timeline& timeline, BusyTime& busy, const ProcessSummary& process, int32_t device)
      : timeline_(timeline),
        facts_(timeline.facts_[process.id]),
        process_(process.id),
        gaps_(facts_.has_calls, was_traced_by_cupti(process), facts_.unseen),
        busy_(busy),
        crowding_(timeline.crowded_ns_, sms_of(process, device)),
        chains_(timeline.chains_) {
    timeline.lacks_calls_ |= !facts_.has_calls;
    const std::span given = facts_.given_steps != nullptr ? std::span(facts_.given_steps->spans)
                                                          : std::span<const StepSpan>();
    if (device == facts_.main_device && (facts_.step_range || facts_.rhythm || !given.empty()))
      steps_.emplace(facts_.step_range, facts_.rhythm, given);
  }

  void find_gaps(std::span<const Event> events, std::span<Gap> gaps, bool are_last) {
    for (size_t at = 0; at < events.size(); ++at) {
      gaps_.add(events[at], gaps[at]);
      sharer_.add(events[at], gaps[at]);
    }
    if (!are_last || sharer_.idle_from_ns() <= facts_.idle_from_ns) return;
    facts_.idle_from_ns = sharer_.idle_from_ns();
    facts_.last_samples = sharer_.last_samples();
  }

  void sum_busy_and_idle(std::span<const Event> events, std::span<Gap> gaps, bool are_last) {
    IdleTime& idle = timeline_.idle_;
    for (size_t at = 0; at < events.size(); ++at) {
      if (gaps[at].length_ns > 0) add_gap(gaps[at]);
      if (!events[at].is_work() && events[at].kind != EventKind::interval) continue;
      gaps[at].end = moment_at(events[at].start_ns);
      cover(events[at]);
    }
    if (!are_last) return;
    const Total unseen_ns = gaps_.unseen_at_end_ns();
    idle.end_device(summarised_idle_ns_, unseen_ns);
    busy_.add_device(process_, busy_ns_, busy_ns_ + gaps_ns_ + summarised_idle_ns_ + unseen_ns);
    if (first_ns_) busy_.add_life(covered_.end() + unseen_ns - *first_ns_);
  }

  void find_overlaps(std::span<const Event> events, bool are_last) {
    for (const Event& work : events) {
      if (!work.is_work()) continue;
      if (facts_.communicates)
        communication_.add(facts_.communication, work.communicates, work.start_ns, work.end_ns());
      if (work.computes()) crowding_.add(work);
      chains_.add(work);
      const bool transfers = work.kind == EventKind::transfer;
      if (!transfers && !work.computes()) continue;
      copies_.add(timeline_.overlap_, transfers, work.start_ns, work.end_ns());
      if (std::exchange(computed_last_, !transfers) && transfers) ++timeline_.overlap_.turns;
    }
    if (!are_last) return;
    crowding_.finish();
    chains_.finish();
  }

  void time_steps(std::span<const Event> events, std::span<const Gap> gaps, bool are_last) {
    if (!steps_) return;
    for (size_t at = 0; at < events.size(); ++at) {
      if (events[at].is_work()) launch_order_.add(events[at].range, events[at], gaps[at], *steps_);
    }
    if (!are_last) return;
    launch_order_.finish(*steps_);
    std::optional<Steps> steps = steps_->finish(timeline_.keeps_all_steps_ || timeline_.watcher_);
    if (!steps) return;
    // Summarised work may hold steps too.
    if (steps->steady && !has_intervals_)
      steps->phases =
          phases_around(*steps->steady, first_ns_.value_or(0), moment_at(covered_.end()));
    timeline_.steps_.emplace(process_, std::move(*steps));
  }

 private:
  void add_gap(const Gap& gap) {
    timeline_.idle_.add(gap);
    if (timeline_.watcher_) timeline_.watcher_(gap);
    gaps_ns_ += gap.length_ns - gap.untraced_ns;
    if (facts_.communicates && gap.length_ns > longest_launch_ns) {
      for (const GapShare& share : gap.shares) facts_.long_gaps.add(share.origin, share.ns);
      facts_.turns_ns += std::clamp<Total>(gap.after.start_delay_ns() - longest_launch_ns, 0,
                                           gap.length_ns - gap.untraced_ns);
    }
    if (gap.untraced_ns == 0) return;
    const Total from_ns = gap.start_ns - first_ns_.value_or(0);
    busy_.add_untraced(from_ns, from_ns + gap.untraced_ns);
  }

  /// No later than the end of the work so far, or of the gap after it.
  Moment moment_at(Total time_ns) const {
    const Total busy_ns = busy_ns_ - std::max<Total>(covered_.end() - time_ns, 0);
    return {saturated(time_ns), saturated(busy_ns), saturated(busy_ns + gaps_ns_)};
  }

  void cover(const Event& event) {
    if (!first_ns_) first_ns_ = event.start_ns;
    const Stretch added = covered_.add(event.start_ns, event.end_ns());
    if (event.is_work()) {
      busy_ns_ += added.length();
      busy_.add_work(added.from - *first_ns_, added.to - *first_ns_, added.length());
      return;
    }
    has_intervals_ = true;
    busy_ns_ += event.spent_ns;
    busy_.add_work(Total{event.start_ns} - *first_ns_, event.end_ns() - *first_ns_, event.spent_ns);
    // An interval counts work when it is collected, so one may hold more than fits in it, at the
    // expense of the one before.
    summarised_idle_ns_ = std::max<Total>(summarised_idle_ns_ + added.length() - event.spent_ns, 0);
  }

  Timeline& timeline_;
  ProcessFacts& facts_;
  ProcessId process_;

  alignas(cache_line_bytes) GapFinder gaps_;
  GapSharer sharer_;

  alignas(cache_line_bytes) BusyTime& busy_;
  IntervalUnion covered_;
  OptionalInt first_ns_;
  Total busy_ns_ = 0;
  Total gaps_ns_ = 0;
  Total summarised_idle_ns_ = 0;
  bool has_intervals_ = false;

  alignas(cache_line_bytes) OverlapWalk communication_;
  OverlapWalk copies_;
  bool computed_last_ = false;
  Crowding crowding_;
  Chains chains_;

  alignas(cache_line_bytes) LaunchOrder launch_order_;
  std::optional<StepWalk> steps_;
};

void Timeline::walk_hosts(Catalog& catalog) {
  // Two for the stages that run in order, and the others to sort.
  std::vector<Own<SpillingSorter<Event, ByStart>>> sorters;
  while (sorters.size() < std::min<size_t>(usable_cores(), 6)) sorters.emplace_back(sorter_bytes);
  const auto stages = [&](auto& batch, auto& walk, std::span<Event> events, bool are_last) {
    batch.in_order([&] {
      if (!walk) walk.emplace(*this, catalog.ranges, catalog.processes[events[0].process]);
      for (Event& event : events) walk->add(event);
      if (are_last) walk->finish();
    });
    auto& by_start = sorters[batch.worker()];
    for (Event& event : events) {
      if (event.is_work()) {
        by_start.add(event);
        continue;
      }
      if (event.kind == EventKind::callback) continue;
      // What the host does can hold up any of its devices.
      for (const auto& [device, count] : facts_[event.process].devices) {
        event.device = device;
        by_start.add(event);
      }
    }
  };
  walk_each<HostWalk>(by_launch_, sorters.size(), [](const Event& e) { return e.process; }, stages);
  for (auto& sorter : sorters) by_start_.merge(std::move(sorter));
}

void Timeline::walk_devices(const Processes& processes, BusyTime& busy) {
  std::vector<std::vector<Gap>> gaps_by_worker(std::min(usable_cores(), Pipeline::max_stages));
  const auto stages = [&](auto& batch, auto& walk, std::span<Event> events, bool are_last) {
    std::vector<Gap>& gaps = gaps_by_worker[batch.worker()];
    gaps.resize(std::max(gaps.size(), events.size()));
    batch.in_order([&] {
      if (!walk) walk.emplace(*this, busy, processes[events[0].process], events[0].device);
      walk->find_gaps(events, gaps, are_last);
    });
    batch.in_order([&] { walk->sum_busy_and_idle(events, gaps, are_last); });
    batch.in_order([&] { walk->find_overlaps(events, are_last); });
    batch.in_order([&] { walk->time_steps(events, gaps, are_last); });
  };
  const auto device_of = [](const Event& e) { return std::pair(e.process, e.device); };
  walk_each<DeviceWalk>(by_start_, gaps_by_worker.size(), device_of, stages);
}

void Timeline::walk(Catalog& catalog, BusyTime& busy) {
  walk_hosts(catalog);
  range_totals_.sum_up(catalog.ranges);
  walk_devices(catalog.processes, busy);
}

}  // namespace gpuprofile::tool
