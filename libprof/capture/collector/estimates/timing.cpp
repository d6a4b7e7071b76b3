#include "capture/collector/estimates/timing.h"

#include "capture/collector/lines/busy_time.h"

namespace gpuprofile::capture {
namespace {

/// CUPTI gives no work less than about this.
constexpr int64_t shortest_ns = 700;
/// From a launch call's return to the start of its work on an idle GPU, at most.
constexpr int64_t start_delay_ns = 5'000;

Timing of_nodes(const cupti::BracketReading& reading) {
  Timing timing;
  BusyTime busy;
  for (const auto& [start_ns, end_ns] : reading.nodes) {
    const int64_t ns = timing.nodes_ns.emplace_back(std::max(end_ns - start_ns, shortest_ns));
    busy.add(start_ns, start_ns + ns);
  }
  busy.settle(INT64_MAX);
  timing.ns = busy.take().busy_ns;
  // If its stream was not held to the end of the call, its nodes may have waited for the host.
  timing.error_ns =
      reading.error_ns * std::ssize(reading.nodes) + std::min(reading.call_ns, timing.ns);
  timing.is_rough = reading.call_ns > 0;
  return timing;
}

Timing of_events(const cupti::BracketReading& reading, const Launcher& launcher, int64_t size) {
  // A larger copy from or to pageable memory is under way while its call lasts.
  constexpr int64_t largest_staged_bytes = 64 << 10;
  const bool call_overlaps = launcher.involves_host && size > largest_staged_bytes;
  const int64_t ns = std::max(*reading.gpu_ns - (call_overlaps ? 0 : reading.call_ns), shortest_ns);
  // However long its call took, a small copy is quick.
  const int64_t most_ns =
      launcher.involves_host && !call_overlaps ? ns + start_delay_ns : *reading.gpu_ns;
  return {.ns = ns,
          .error_ns = reading.error_ns + std::clamp<int64_t>(most_ns, 0, reading.call_ns),
          .is_rough = reading.call_ns > 0};
}

Timing of_looks(const cupti::BracketReading& reading) {
  cupti::BracketReading::Moment start = reading.start;
  // The stream was idle, so the work started as its call returned.
  if (reading.call_ns > 0) start = {start.by_ns - start_delay_ns, start.by_ns + start_delay_ns};
  const int64_t least_ns = std::max(reading.end.after_ns - start.by_ns, shortest_ns);
  const int64_t most_ns = std::max(reading.end.by_ns - start.after_ns, least_ns);
  return {.ns = (least_ns + most_ns) / 2, .error_ns = (most_ns - least_ns) / 2, .is_rough = true};
}

}  // namespace

std::shared_ptr<Timing> timing_of(const cupti::BracketReading& reading, const Launcher& launcher,
                                  int64_t size) {
  if (reading.end.by_ns == 0) return nullptr;
  if (reading.was_clone) {
    const bool is_whole = reading.nodes.size() == launcher.work.size();
    return is_whole ? std::make_shared<Timing>(of_nodes(reading)) : nullptr;
  }
  Timing timing = reading.gpu_ns ? of_events(reading, launcher, size) : of_looks(reading);
  // A call through the driver takes less than this, unless something holds it up.
  constexpr int64_t usual_call_ns = 100'000;
  const bool says_nothing = reading.gpu_ns ? timing.error_ns > timing.ns + usual_call_ns
                                           : timing.error_ns > timing.ns / 2;
  return says_nothing ? nullptr : std::make_shared<Timing>(std::move(timing));
}

}  // namespace gpuprofile::capture
