// Turns records into events. walks.cpp reads them.
#include "analysis/timeline/timeline.h"

#include "analysis/copy_habits.h"
#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

EventKind kind_of(const Copy& copy) {
  constexpr int64_t largest_value_bytes = 16;
  if (!crosses_the_bus(copy) || !copy.bytes) return EventKind::other_work;
  if (*copy.bytes <= largest_value_bytes && is_on_host(copy.to)) return EventKind::read_back;
  return *copy.bytes > tiny_copy_bytes ? EventKind::transfer : EventKind::other_work;
}

std::optional<EventKind> kind_of(const Call& call) {
  constexpr auto kinds = std::to_array<std::pair<CallType, EventKind>>({
      {CallType::wait, EventKind::wait},
      {CallType::alloc, EventKind::alloc},
      {CallType::free, EventKind::free},
      {CallType::load, EventKind::load},
      {CallType::callback, EventKind::callback},
  });
  for (const auto& [type, kind] : kinds) {
    if (call.kind == type) return kind;
  }
  return std::nullopt;
}

Loaded loaded_by(const Call& call) {
  if (call.name.starts_with("cuModuleLoad") || call.name.starts_with("cuLink"))
    return Loaded::module;
  return call.name.starts_with("cuLibraryLoad") ? Loaded::library : Loaded::nothing;
}

uint16_t blocks_of(const Kernel& kernel) {
  if (!kernel.grid) return UINT16_MAX;
  int64_t blocks = 1;
  for (const int64_t side : *kernel.grid) blocks *= std::clamp<int64_t>(side, 1, UINT16_MAX);
  return static_cast<uint16_t>(std::min<int64_t>(blocks, UINT16_MAX));
}

/// Of a call or a range.
Event on_host(const Ids& ids, const auto& record, EventKind kind) {
  return {.start_ns = record.start_ns,
          .length_ns = length_of(record.cpu_ns),
          .launch_ns = record.start_ns,
          .process = ids.process,
          .thread = static_cast<uint32_t>(record.thread.value_or(0)),
          .range = ids.range,
          .origin = ids.origin,
          .kind = kind};
}

}  // namespace

void Timeline::add(const Ids& ids, const Kernel& kernel) {
  add_work(ids, kernel,
           {.kind = kernel.graph ? EventKind::graphed : EventKind::kernel,
            .communicates = ids.name->role != Role::compute,
            .blocks = blocks_of(kernel),
            .trait = ids.name->trait});
}

void Timeline::add(const Ids& ids, const Copy& copy) {
  const EventKind kind = kind_of(copy);
  add_work(
      ids, copy,
      {.kind = kind,
       .downloads = kind != EventKind::read_back && crosses_the_bus(copy) && is_on_host(copy.to)});
}

void Timeline::add_work(const Ids& ids, const Operation& work, const Nature& nature) {
  if (!is_placed(work)) return;
  const auto device = static_cast<int32_t>(work.device.value_or(0));
  ProcessFacts& facts = facts_of(ids.process);
  ++facts.devices[device];
  facts.has_launch_times |= work.launch_ns.has_value();
  facts.communicates |= nature.communicates;
  by_launch_.add({.start_ns = *work.start_ns,
                  .length_ns = *work.gpu_ns,
                  .launch_ns = work.launch_ns.value_or(Event::never),
                  .spent_ns = length_of(work.cpu_ns),
                  .process = ids.process,
                  .device = device,
                  .thread = static_cast<uint32_t>(work.thread.value_or(0)),
                  .name = ids.name->id,
                  .range = ids.range,
                  .origin = ids.origin,
                  .kind = nature.kind,
                  .communicates = nature.communicates,
                  .blocks = nature.blocks,
                  .trait = nature.trait,
                  .downloads = nature.downloads});
}

void Timeline::merge(Timeline&& other) {
  by_launch_.merge(std::move(other.by_launch_));
  for (uint32_t number = 0; const ProcessFacts& more : other.facts_) {
    ProcessFacts& facts = facts_of(ProcessId{number++});
    for (const auto& [device, count] : more.devices) facts.devices[device] += count;
    facts.has_launch_times |= more.has_launch_times;
    facts.communicates |= more.communicates;
  }
}

void Timeline::add(const Ids& ids, const Interval& interval) {
  has_summaries_ = true;
  idle_.add_unsampled(unknown_in(interval));
  const auto device = static_cast<int32_t>(interval.device);
  facts_of(ids.process).devices.try_emplace(device);
  by_start_.add({.start_ns = interval.start_ns,
                 .length_ns = length_of(interval.span_ns),
                 .spent_ns = length_of(interval.busy_ns),
                 .process = ids.process,
                 .device = device,
                 .name = ids.name->id,
                 .kind = EventKind::interval});
}

void Timeline::add(const Ids& ids, const Call& call) {
  const std::optional<EventKind> kind = kind_of(call);
  if (!kind) return;
  facts_of(ids.process).has_calls = true;
  Event event = on_host(ids, call, *kind);
  event.name = ids.name->id;
  event.loaded = loaded_by(call);
  by_launch_.add(event);
}

void Timeline::add(const Ids& ids, const HostSample& sample) {
  facts_of(ids.process);
  by_launch_.add({.start_ns = sample.start_ns,
                  .length_ns = length_of(sample.span_ns),
                  .launch_ns = sample.start_ns,
                  .process = ids.process,
                  .thread = static_cast<uint32_t>(sample.thread),
                  .origin = ids.origin,
                  .kind = EventKind::host_sample});
}

// Where a range that never ended was meant to end is not known, so nothing is inferred from it.
void Timeline::add(const Ids& ids, const Range& range) {
  unended_ranges_ += range.cpu_ns ? 0 : 1;
  Event event = on_host(ids, range, EventKind::range);
  event.number = static_cast<int32_t>(number_in(range.name).value_or(Event::none));
  ProcessFacts& facts = facts_of(ids.process);
  if (range.cpu_ns && may_be_step(range)) facts.range_uses[event.range].add(event);
  by_launch_.add(event);
}

void Timeline::add(ProcessId process, const Unseen& unseen) {
  auto& [from_ns, from_host] = facts_of(process).unseen;
  from_host |= unseen.reason == UnseenReason::counted_only;
  from_ns = std::min(from_ns.value_or(unseen.time_ns), unseen.time_ns);
  unseen_.insert(unseen.reason);
}

void Timeline::add(ProcessId process, const WindowEdge& edge) {
  constexpr size_t most_edges = 10'000;
  if (auto& edges = facts_of(process).edges; edge.time_ns && edges.size() < most_edges)
    edges.emplace_back(*edge.time_ns, edge.opens);
  facts_of(process).ends_early |= !edge.opens;
  if (!edge.opens) return;
  windows_ = std::max(windows_, ++facts_of(process).windows);
  if (!edge.time_ns) return;
  by_launch_.add({.start_ns = *edge.time_ns, .process = process, .kind = EventKind::window});
}

void Timeline::cut_from(const Timeline& whole, ProcessId process, const Period& cut) {
  ProcessFacts& facts = facts_of(process);
  facts.cut = {cut.from_ns.value_or(INT64_MIN), cut.to_ns.value_or(INT64_MAX)};
  const Steps* steps = whole.steps_of(process);
  if (whole.keeps_all_steps_ && steps != nullptr && !steps->spans.empty())
    facts.given_steps = steps;
}

Timeline::ProcessFacts& Timeline::facts_of(ProcessId process) {
  if (process >= facts_.size()) facts_.resize(process + 1);
  return facts_[process];
}

Overlap Timeline::communication_of(ProcessId process) const {
  return process < facts_.size() ? facts_[process].communication : Overlap{};
}

OriginTimes Timeline::last_samples_of(ProcessId process) const {
  return process < facts_.size() ? facts_[process].last_samples : OriginTimes();
}

OriginTimes Timeline::long_gaps_of(ProcessId process) const {
  return process < facts_.size() ? facts_[process].long_gaps : OriginTimes();
}

std::vector<Stretch> Timeline::traced_within(ProcessId process, Stretch all) const {
  if (process >= facts_.size()) return {all};
  const Stretch& cut = facts_[process].cut;
  all = {std::clamp(cut.from, all.from, all.to), std::clamp(cut.to, all.from, all.to)};
  all.to = std::max(all.from, all.to);
  if (facts_[process].edges.empty()) return {all};
  std::vector edges = facts_[process].edges;
  std::ranges::sort(edges);
  std::vector<Stretch> traced;
  bool is_open = !edges.front().second;
  if (is_open) traced.push_back(all);
  for (const auto& [time_ns, opens] : edges) {
    if (std::exchange(is_open, opens) == opens) continue;
    const Total moment_ns = std::clamp<Total>(time_ns, all.from, all.to);
    if (opens) {
      traced.push_back({moment_ns, all.to});
    } else {
      traced.back().to = moment_ns;
    }
  }
  return traced;
}

Total Timeline::crowded_ns(NameId kernel) const {
  const auto found = crowded_ns_.find(kernel);
  return found == crowded_ns_.end() ? 0 : found->second;
}

const Steps* Timeline::steps_of(ProcessId process) const {
  const auto found = steps_.find(process);
  return found == steps_.end() ? nullptr : &found->second;
}

}  // namespace gpuprofile::tool
