#include "html/tracks.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/kernel_needs.h"
#include "model/durations.h"

namespace gpuprofile::tool::html {
namespace {

/// 18 years. A time has room for four times that, since some logs count from 1970.
constexpr int64_t longest_ns = int64_t{1} << 59;

LaneKey host_lane(ProcessId process, LaneKind kind, OptionalInt thread) {
  return {.process = process, .kind = kind, .id = thread.value_or(LaneKey::unknown)};
}

LaneKey stream_lane(ProcessId process, const auto& work) {
  return {process, work.device.value_or(0), LaneKind::stream,
          work.stream.value_or(LaneKey::unknown)};
}

int64_t other_time(OptionalInt ns) { return ns ? bounded_time(*ns) : Span::no_other; }

Detail detail_of(const Kernel& kernel) {
  Detail detail{.grid = kernel.grid,
                .block = kernel.block,
                .regs = kernel.regs,
                .smem_bytes = smem_bytes_of(kernel)};
  if (kernel.occupancy >= 0 && kernel.occupancy <= 1)
    detail.occupancy_permille = std::llround(1000 * *kernel.occupancy);
  return detail;
}

}  // namespace

int64_t bounded_time(Total ns) { return std::clamp(saturated(ns), -longest_ns, 4 * longest_ns); }
int64_t bounded_length(Total ns) { return std::clamp<int64_t>(saturated(ns), 0, longest_ns); }

void Tracks::add(const Ids& ids, const Record& record) {
  const ProcessId process = ids.process;
  const Overloaded cases{
      [&](const Kernel& kernel) { add_work(ids, kernel, detail_of(kernel)); },
      [&](const Copy& copy) {
        add_work(ids, copy, {.bytes = copy.bytes, .from = copy.from, .to = copy.to});
      },
      [&](const Memset& memset) { add_work(ids, memset, {.bytes = memset.bytes}); },
      [&](const Graph& graph) { add_work(ids, graph, {}); },
      [&](const Call& call) { add_call(ids, call); },
      [&](const Range& range) { add_range(process, range); },
      [&](const gpuprofile::Mark& mark) {
        add_range(
            process,
            {.name = mark.name, .start_ns = mark.time_ns, .cpu_ns = 0, .thread = mark.thread});
      },
      [&](const HostSample& sample) {
        place(host_lane(process, LaneKind::python, sample.thread),
              {.start_ns = sample.start_ns,
               .length_ns = bounded_length(sample.span_ns),
               .look = look_of("Python", {}, ids.origin)});
      },
      [&](const Collective& collective) { add_collective(process, collective); },
      [&](const Migration& move) {
        place({process, move.device.value_or(0), LaneKind::migrations},
              {.start_ns = move.start_ns,
               .length_ns = bounded_length(move.gpu_ns.value_or(0)),
               .look = look_of(word_for(move.kind), {.bytes = move.bytes})});
      },
      [&](const Interval& interval) { add_interval(process, interval); },
      [&](const Sample& sample) {
        if (sample.span_ns <= 0) return;
        for (const auto& [name, value] : sample.counters) {
          add_reading(process, sample.device, name,
                      {sample.start_ns, bounded_length(sample.span_ns), value});
        }
      },
      [&](const Health& health) { add_health(process, health); },
      [&](const Counter& counter) { entry(counters_, counter.name) = counter; },
      [](const auto& /*timeless*/) {},
  };
  std::visit(cases, record);
}

void Tracks::add(const Gap& gap, const Names& names) {
  const Cause cause = gap.causes.largest();
  const LaneKey key{gap.after.process, gap.after.device, LaneKind::idle};
  const int64_t start_ns = bounded_time(gap.start_ns);
  const auto number = static_cast<int64_t>(cause);
  for (const GapShare& share : gap.shares) {
    if (share.cause != cause) continue;
    spans_.add({start_ns, Span::share_of_gap, static_cast<double>(share.ns), number, lane_of(key),
                Look{.origin = share.origin}});
  }
  const std::optional<NameId> call = gap.main_call();
  place(key, {.start_ns = start_ns,
              .length_ns = bounded_length(gap.length_ns),
              .other = number,
              .look = look_of(2 * gap.untraced_ns > gap.length_ns ? "untraced" : name_of(cause),
                              {.subject = label_if_any(call ? names[*call].text : "")})});
}

void Tracks::add(ProcessId process, const Steps& steps) {
  std::set<Total> slow_starts_ns;
  for (const SlowStep& step : steps.outliers) slow_starts_ns.insert(step.start_ns);
  for (const StepSpan& step : steps.spans) {
    const int64_t length_ns = bounded_length(step.end_ns - step.start_ns);
    const char* kind = slow_starts_ns.contains(step.start_ns) ? "slow step" : "step";
    const OptionalInt time_ns = saturated(step.time_ns);
    place({process, steps.device, LaneKind::steps},
          {.start_ns = saturated(step.start_ns),
           .length_ns = length_ns,
           .value = static_cast<double>(std::clamp<Total>(step.busy_ns(), 0, length_ns)),
           .other = step.number,
           .look = look_of(step.is_warm_up ? "warm-up step" : kind,
                           {.time_ns = time_ns != length_ns ? time_ns : std::nullopt})});
  }
}

void Tracks::add(ProcessId process, const Stuck& stuck, const Origins& origins) {
  if (!stuck.launch_ns) return;
  const LaneKey key = stream_lane(process, stuck);
  Lane& lane = lanes_[lane_of(key)];
  lane.is_stuck = true;
  // Its start is not known. This is the earliest that its stream allows.
  const int64_t start_ns = std::max(bounded_time(*stuck.launch_ns), lane.last_ns);
  const Look look{labels_.intern(stuck.name, origins[stuck.origin].symbol()).id, stuck.origin,
                  details_.number_of({.graph = stuck.graph, .unended = stuck.reason})};
  place(key, {.start_ns = start_ns,
              .length_ns = Span::unended,
              .other = other_time(stuck.launch_ns),
              .look = look});
  add_launch_call(process, stuck, start_ns, {look.label, look.origin});
}

const Counter* Tracks::counter(std::string_view name) const {
  const auto found = counters_.find(name);
  return found == counters_.end() ? nullptr : &found->second;
}

void Tracks::add_work(const Ids& ids, const Operation& work, Detail detail) {
  detail.graph = work.graph;
  const Look look{labels_.intern(work.name, ids.name->symbol).id, ids.origin,
                  details_.number_of(detail)};
  if (is_placed(work)) {
    place(stream_lane(ids.process, work), {.start_ns = *work.start_ns,
                                           .length_ns = bounded_length(*work.gpu_ns),
                                           .other = other_time(work.launch_ns),
                                           .look = look});
  }
  add_launch_call(ids.process, work, is_placed(work) ? other_time(work.start_ns) : Span::no_other,
                  look);
}

void Tracks::add_launch_call(ProcessId process, const auto& work, int64_t start_ns, Look look) {
  if (!work.launch_ns || !work.cpu_ns) return;
  const LaneKey key = host_lane(process, LaneKind::launches, work.thread);
  Lane& lane = lanes_[lane_of(key)];
  if (work.graph) {
    // Each node of a graph tells of the one call that launched them all.
    if (lane.latest_ns == work.launch_ns) return;
    look = look_of("graph " + std::to_string(*work.graph), {}, look.origin);
  }
  if (lane.fed.size() < max_lanes) ++lane.fed[work.device.value_or(0)];
  place(key, {.start_ns = *work.launch_ns,
              .length_ns = bounded_length(*work.cpu_ns),
              .other = start_ns,
              .look = look});
}

void Tracks::add_call(const Ids& ids, const Call& call) {
  const Detail detail{.grid = call.grid,
                      .block = call.block,
                      .smem_bytes = call.smem_dynamic,
                      .bytes = call.bytes,
                      .subject = label_if_any(call.kernel),
                      .error = label_if_any(call.error)};
  place(host_lane(ids.process, LaneKind::calls, call.thread),
        {.start_ns = call.start_ns,
         .length_ns = bounded_length(call.cpu_ns.value_or(0)),
         .look = look_of(call.name, detail, ids.origin)});
}

void Tracks::add_range(ProcessId process, const Range& range) {
  // What is left of a longer name is still long enough to be shown as cut.
  std::string_view name = range.name.substr(0, 2 * max_label_bytes);
  if (labels_.size() >= max_labels && !labels_.contains(name)) name = "(one of too many names)";
  const UnfinishedReason unended = range.cpu_ns ? UnfinishedReason::none : UnfinishedReason::exit;
  place(host_lane(process, LaneKind::ranges, range.thread),
        {.start_ns = range.start_ns,
         .length_ns = range.cpu_ns ? bounded_length(*range.cpu_ns) : Span::unended,
         .look = look_of(name, {.unended = unended})});
}

// Its line does not say on which device it ran.
void Tracks::add_collective(ProcessId process, const Collective& collective) {
  if (!collective.start_ns || collective.gpu_ns <= 0) return;
  const bool has_op = collective.op != CollectiveOp::none;
  place({.process = process, .kind = LaneKind::collectives},
        {.start_ns = *collective.start_ns,
         .length_ns = bounded_length(*collective.gpu_ns),
         .other = collective.seq.value_or(Span::no_other),
         .look = look_of(has_op ? word_for(collective.op) : "collective",
                         {.bytes = collective.bytes})});
}

void Tracks::add_interval(ProcessId process, const Interval& interval) {
  const int64_t span_ns = bounded_length(interval.span_ns);
  place({process, interval.device, LaneKind::summarised},
        {.start_ns = interval.start_ns,
         .length_ns = span_ns,
         .value = static_cast<double>(std::clamp<int64_t>(interval.busy_ns, 0, span_ns)),
         .look = look_of("summarised work", {.estimated = interval.estimated})});
}

void Tracks::add_reading(ProcessId process, int64_t device, std::string_view name,
                         const Span& reading) {
  const int64_t number = std::ranges::find(counter_names_, name) - counter_names_.begin();
  if (number == std::ssize(counter_names_)) counter_names_.emplace_back(name);
  const LaneKey key{process, device, LaneKind::counter, number};
  Lane& lane = lanes_[lane_of(key)];
  if (lane.latest_ns) lane.spacings.add(bounded_length(Total{reading.start_ns} - *lane.latest_ns));
  place(key, reading);
}

void Tracks::add_health(ProcessId process, const Health& health) {
  const auto add_if_read = [&](std::string_view name, OptionalInt reading, double scale) {
    if (reading)
      add_reading(process, health.device, name,
                  {.start_ns = health.time_ns, .value = static_cast<double>(*reading) * scale});
  };
  add_if_read("power, W", health.power_mw, 1e-3);
  add_if_read("SM clock, MHz", health.sm_mhz, 1);
}

void Tracks::place(LaneKey key, Span span) {
  span.start_ns = bounded_time(span.start_ns);
  span.lane = lane_of(key);
  Lane& lane = lanes_[span.lane];
  ++lane.spans;
  lane.latest_ns = span.start_ns;
  lane.first_ns = std::min(lane.first_ns, span.start_ns);
  lane.last_ns =
      std::max(lane.last_ns, span.length_ns == Span::unended ? span.start_ns : span.end_ns());
  spans_.add(span);
  if (key.kind == LaneKind::counter) return;
  census_.add(key.process, span.start_ns);
  // A launch call is spared with its work too, however much later that runs.
  if (key.kind == LaneKind::launches && span.other != Span::no_other)
    census_.add(key.process, span.other);
}

uint32_t Tracks::lane_of(LaneKey key) {
  if (const auto found = lane_numbers_.find(key); found != lane_numbers_.end())
    return found->second;
  if (++lanes_alike_[{key.process, key.device, key.kind}] > max_lanes) key.id = LaneKey::others;
  const auto [found, is_new] = lane_numbers_.try_emplace(key, lanes_.size());
  if (is_new) lanes_.push_back({.key = key});
  return found->second;
}

std::optional<NameId> Tracks::label_if_any(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(label_of(text));
}

Look Tracks::look_of(std::string_view text, const Detail& detail, OriginId origin) {
  return {label_of(text), origin, detail == Detail() ? 0 : details_.number_of(detail)};
}

}  // namespace gpuprofile::tool::html
