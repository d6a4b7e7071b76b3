#include "html/tracks.h"

#include <algorithm>

#include "model/durations.h"

namespace gpuprofile::tool::html {
namespace {

/// 18 years. A time has room for four times that, since some logs count from 1970.
constexpr int64_t longest_ns = int64_t{1} << 59;

LaneKey host_lane(ProcessId process, LaneKind kind, OptionalInt thread) {
  return {.process = process, .kind = kind, .id = thread.value_or(LaneKey::unknown)};
}

}  // namespace

int64_t bounded_time(Total ns) { return std::clamp(saturated(ns), -longest_ns, 4 * longest_ns); }
int64_t bounded_length(Total ns) { return std::clamp<int64_t>(saturated(ns), 0, longest_ns); }

void Tracks::add(ProcessId process, const Record& record) {
  const Overloaded cases{
      [&](const Kernel& kernel) { add_work(process, kernel, kernel.symbol); },
      [&](const Copy& copy) { add_work(process, copy); },
      [&](const Memset& memset) { add_work(process, memset); },
      [&](const Graph& graph) { add_work(process, graph); },
      [&](const Range& range) { add_range(process, range); },
      [&](const gpuprofile::Mark& mark) {
        add_range(
            process,
            {.name = mark.name, .start_ns = mark.time_ns, .cpu_ns = 0, .thread = mark.thread});
      },
      [&](const Sample& sample) { add_sample(process, sample); },
      [&](const Health& health) { add_health(process, health); },
      [&](const Counter& counter) { entry(counters_, counter.name) = counter; },
      [&](const Call& call) {
        place(host_lane(process, LaneKind::calls, call.thread),
              {.start_ns = call.start_ns,
               .length_ns = bounded_length(call.cpu_ns.value_or(0)),
               .label = label_of(call.name)});
      },
      [&](const Migration& move) {
        place({process, move.device.value_or(0), LaneKind::migrations},
              {.start_ns = move.start_ns,
               .length_ns = bounded_length(move.gpu_ns.value_or(0)),
               .label = label_of(word_for(move.kind))});
      },
      [&](const Interval& interval) {
        const int64_t span_ns = bounded_length(interval.span_ns);
        place({process, interval.device, LaneKind::summarised},
              {.start_ns = interval.start_ns,
               .length_ns = span_ns,
               .value = static_cast<double>(std::clamp<int64_t>(interval.busy_ns, 0, span_ns)),
               .label = label_of("summarised work")});
      },
      [](const auto& /*timeless*/) {},
  };
  std::visit(cases, record);
}

void Tracks::add(ProcessId process, const Stuck& stuck) {
  if (!stuck.launch_ns) return;
  const LaneKey key{process, stuck.device.value_or(0), LaneKind::stream,
                    stuck.stream.value_or(LaneKey::unknown)};
  Lane& lane = lanes_[lane_of(key)];
  lane.is_stuck = true;
  // Its start is not known. This is the earliest that its stream allows.
  place(key, {.start_ns = std::max(*stuck.launch_ns, lane.last_ns),
              .length_ns = Span::unended,
              .label = label_of("(never ended) " + stuck.name)});
}

const Counter* Tracks::counter(std::string_view name) const {
  const auto found = counters_.find(name);
  return found == counters_.end() ? nullptr : &found->second;
}

void Tracks::add_work(ProcessId process, const Operation& work, std::string_view symbol) {
  const NameId label = labels_.intern(work.name, symbol).id;
  if (const OptionalInt gpu_ns = measured_ns(work); gpu_ns && work.start_ns) {
    place({process, work.device.value_or(0), LaneKind::stream,
           work.stream.value_or(LaneKey::unknown)},
          {.start_ns = *work.start_ns, .length_ns = bounded_length(*gpu_ns), .label = label});
  }
  if (work.launch_ns && work.cpu_ns) {
    place(host_lane(process, LaneKind::launches, work.thread),
          {.start_ns = *work.launch_ns,
           .length_ns = bounded_length(*work.cpu_ns),
           .label = work.graph ? label_of("graph " + std::to_string(*work.graph)) : label});
  }
}

void Tracks::add_range(ProcessId process, const Range& range) {
  // What is left of a longer name is still long enough to be shown as cut.
  std::string_view name = range.name.substr(0, 2 * max_label_bytes);
  if (labels_.size() >= max_labels && !labels_.contains(name)) name = "(one of too many names)";
  place(host_lane(process, LaneKind::ranges, range.thread),
        {.start_ns = range.start_ns,
         .length_ns = range.cpu_ns ? bounded_length(*range.cpu_ns) : Span::unended,
         .label = range.cpu_ns ? label_of(name) : label_of("(never ended) " + std::string(name))});
}

void Tracks::add_sample(ProcessId process, const Sample& sample) {
  if (sample.span_ns <= 0) return;
  for (const auto& [name, value] : sample.counters) {
    place(
        counter_lane(process, sample.device, name),
        {.start_ns = sample.start_ns, .length_ns = bounded_length(sample.span_ns), .value = value});
  }
}

void Tracks::add_health(ProcessId process, const Health& health) {
  const auto add_reading = [&](std::string_view name, OptionalInt reading, double scale) {
    if (!reading) return;
    place(counter_lane(process, health.device, name),
          {.start_ns = health.time_ns,
           .length_ns = 1,
           .value = static_cast<double>(*reading) * scale});
  };
  add_reading("power, W", health.power_mw, 1e-3);
  add_reading("SM clock, MHz", health.sm_mhz, 1);
}

void Tracks::place(LaneKey key, Span span) {
  span.start_ns = bounded_time(span.start_ns);
  span.lane = lane_of(key);
  Lane& lane = lanes_[span.lane];
  ++lane.spans;
  lane.first_ns = std::min(lane.first_ns, span.start_ns);
  lane.last_ns =
      std::max(lane.last_ns, span.length_ns == Span::unended ? span.start_ns : span.end_ns());
  spans_.add(span);
}

uint32_t Tracks::lane_of(LaneKey key) {
  if (const auto found = lane_numbers_.find(key); found != lane_numbers_.end())
    return found->second;
  if (++lanes_alike_[{key.process, key.device, key.kind}] > max_lanes) key.id = LaneKey::others;
  const auto [found, is_new] = lane_numbers_.try_emplace(key, lanes_.size());
  if (is_new) lanes_.push_back({.key = key});
  return found->second;
}

LaneKey Tracks::counter_lane(ProcessId process, int64_t device, std::string_view name) {
  const int64_t number = std::ranges::find(counter_names_, name) - counter_names_.begin();
  if (number == std::ssize(counter_names_)) counter_names_.emplace_back(name);
  return {process, device, LaneKind::counter, number};
}

}  // namespace gpuprofile::tool::html
