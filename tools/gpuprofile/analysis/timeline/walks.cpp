// The timeline's two walks over its events.
#include <functional>
#include <utility>

#include "analysis/logged_settings.h"
#include "analysis/timeline/crowding.h"
#include "analysis/timeline/launch_order.h"
#include "analysis/timeline/timeline.h"
#include "format/launch_row.h"

namespace gpuprofile::tool {
namespace {

/// If so, and there is no `call` line, the program made no such call.
bool was_set_to_log_calls(const Process& process) {
  return process.format != table_format && logged_switch(process, "trace.calls") != false;
}

int64_t sms_of(const ProcessSummary& process, int32_t device) {
  const auto found = process.devices.find(device);
  return found == process.devices.end() ? 0 : std::max<int64_t>(found->second.sms.value_or(0), 0);
}

}  // namespace

/// One process, in the order of launch.
class Timeline::HostWalk {
 public:
  HostWalk(Timeline& timeline, const ProcessSummary& process)
      : timeline_(timeline),
        facts_(timeline.facts_[process.id]),
        ranges_(timeline.range_totals_, timeline.ranges_, process.process.pid) {
    facts_.has_calls |= facts_.has_launch_times && was_set_to_log_calls(process.process);
    facts_.step_range = choose_step_range(facts_.range_uses, timeline.ranges_);
    const auto busiest =
        std::ranges::max_element(facts_.devices, {}, [](const auto& use) { return use.second; });
    if (busiest != facts_.devices.end()) facts_.main_device = busiest->first;
  }

  void add(Sorted event) {
    if (event.is_work()) return add_work(event);
    if (event.kind == EventKind::range) add_range(event);
    // What the host does can hold up any of its devices.
    for (const auto& [device, count] : facts_.devices) {
      event.device = device;
      timeline_.by_start_.add({event});
    }
  }

  // Ranges that repeat with no work in them, as a data loader's may, mark no steps.
  void finish() {
    if (steps_with_work_ >= fewest_steps) return;
    facts_.step_range.reset();
    facts_.rhythm = rhythm_.rhythm();
  }

 private:
  void add_range(const Event& range) {
    ranges_.open(range);
    if (range.range != facts_.step_range) return;
    ++step_;
    number_ = timeline_.ranges_[range.range].name.find('*') != std::string::npos ? range.number
                                                                                 : Event::none;
    step_has_work_ = false;
  }

  void add_work(Sorted& work) {
    work.range = ranges_.attribute(work);
    if (step_ != Event::none &&
        work.launch_ns < facts_.range_uses[*facts_.step_range].last_end_ns) {
      work.step = step_;
      work.number = number_;
      steps_with_work_ += std::exchange(step_has_work_, true) ? 0 : 1;
    }
    if (work.device == facts_.main_device) {
      rhythm_.add(work.name);
      work.range = position_++;
    }
    timeline_.by_start_.add({work});
  }

  Timeline& timeline_;
  ProcessFacts& facts_;
  RangeTotals::Walk ranges_;
  RhythmFinder rhythm_;
  uint32_t position_ = 0;
  int32_t step_ = Event::none;
  int32_t number_ = Event::none;
  bool step_has_work_ = false;
  int64_t steps_with_work_ = 0;
};

/// One process's use of one device, in the order of start.
class Timeline::DeviceWalk {
 public:
  DeviceWalk(Timeline& timeline, BusyTime& busy, const ProcessSummary& process, int32_t device)
      : timeline_(timeline),
        busy_(busy),
        process_(process.id),
        gaps_(timeline.facts_[process.id].has_calls, timeline.facts_[process.id].unseen),
        overlap_(timeline.overlap_),
        crowding_(timeline.crowded_ns_, sms_of(process, device)) {
    const ProcessFacts& facts = timeline.facts_[process.id];
    timeline.lacks_calls_ |= !facts.has_calls;
    if (device == facts.main_device && (facts.step_range || facts.rhythm))
      steps_.emplace(facts.step_range, facts.rhythm);
  }

  void add(const Sorted& event) {
    if (event.length_ns == window_opens) return gaps_.add_window(event.start_ns);
    if (event.kind == EventKind::range) return gaps_.add_range(event);
    if (event.is_call()) return gaps_.add_call(event);
    const Gap* gap = gaps_.add_work(event);
    if (gap != nullptr) {
      timeline_.idle_.add(*gap);
      idle_ns_ += gap->length_ns;
    }
    cover(event);
    if (!event.is_work()) return;
    overlap_.add(event);
    if (event.computes()) crowding_.add(event, event.blocks);
    if (steps_)
      launch_order_.add(event.range, event, gap, std::bind_front(&StepWalk::add, &*steps_));
  }

  void finish() {
    const Total unseen_ns = gaps_.unseen_at_end_ns();
    timeline_.idle_.add_unseen(unseen_ns);
    idle_ns_ += unseen_ns;
    covered_until_ns_ += unseen_ns;
    timeline_.idle_.end_device();
    busy_.add_device(process_, busy_ns_, busy_ns_ + idle_ns_);
    if (first_ns_) busy_.add_life(covered_until_ns_ - *first_ns_);
    crowding_.finish();
    if (!steps_) return;
    launch_order_.finish(std::bind_front(&StepWalk::add, &*steps_));
    if (auto steps = steps_->finish()) timeline_.steps_.emplace(process_, std::move(*steps));
  }

 private:
  void cover(const Event& event) {
    const Total from_ns = std::max<Total>(event.start_ns, covered_until_ns_);
    covered_until_ns_ = std::max(covered_until_ns_, event.end_ns());
    const Total new_ns = std::max<Total>(covered_until_ns_ - from_ns, 0);
    if (!first_ns_) first_ns_ = event.start_ns;
    if (event.is_work()) {
      busy_ns_ += new_ns;
      busy_.add_work(from_ns - *first_ns_, covered_until_ns_ - *first_ns_, new_ns);
      return;
    }
    busy_.add_work(Total{event.start_ns} - *first_ns_, event.end_ns() - *first_ns_, event.spent_ns);
    // An interval counts work when it is collected, so one may hold more than fits in it, at the
    // expense of the one before.
    busy_ns_ += event.spent_ns;
    const Total unknown_ns = std::max(new_ns - event.spent_ns, -summarised_idle_ns_);
    summarised_idle_ns_ += unknown_ns;
    idle_ns_ += unknown_ns;
    timeline_.idle_.add_unknown(unknown_ns);
  }

  Timeline& timeline_;
  BusyTime& busy_;
  ProcessId process_;
  GapFinder gaps_;
  CopyOverlap::Walk overlap_;
  Crowding crowding_;
  LaunchOrder launch_order_;
  std::optional<StepWalk> steps_;
  OptionalInt first_ns_;
  Total covered_until_ns_ = Event::never;
  Total busy_ns_ = 0;
  Total idle_ns_ = 0;
  Total summarised_idle_ns_ = 0;
};

namespace {

/// Gives each run of events with the same key to a walk of its own, which `begin` makes.
template <class Walk>
void walk_each(auto& sorter, auto&& key_of, auto&& begin) {
  std::optional<Walk> walk;
  Event first;
  sorter.drain([&](const auto& event) {
    if (!walk || key_of(event) != key_of(first)) {
      if (walk) walk->finish();
      first = event;
      walk.emplace(begin(event));
    }
    walk->add(event);
  });
  if (walk) walk->finish();
}

}  // namespace

void Timeline::walk(const Processes& processes, BusyTime& busy) {
  walk_each<HostWalk>(
      by_launch_, [](const Event& e) { return e.process; },
      [&](const Event& e) { return HostWalk(*this, processes[e.process]); });
  range_totals_.sum_up(ranges_);
  walk_each<DeviceWalk>(
      by_start_, [](const Event& e) { return std::pair(e.process, e.device); },
      [&](const Event& e) { return DeviceWalk(*this, busy, processes[e.process], e.device); });
}

}  // namespace gpuprofile::tool
