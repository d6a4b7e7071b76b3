#include "analysis/gpu_health.h"

#include <algorithm>
#include <tuple>

#include "model/intervals.h"

namespace gpuprofile::tool {
namespace {

struct Metered {
  int64_t from_mj;
  int64_t to_mj;
  Total ns;
  auto operator<=>(const Metered&) const = default;
};

/// Processes that share a GPU read the same meter, so what several saw counts once.
void add_energy(GpuReadings& gpu, std::vector<Metered> stretches) {
  std::ranges::sort(stretches);
  IntervalUnion counted_mj;
  for (const Metered& stretch : stretches) {
    const Total new_mj = counted_mj.add(stretch.from_mj, stretch.to_mj).length();
    if (new_mj == 0) continue;
    const double share = ratio(new_mj, Total{stretch.to_mj} - stretch.from_mj);
    gpu.energy_mj = gpu.energy_mj.value_or(0) + new_mj;
    gpu.metered_ns = gpu.metered_ns.value_or(0) + part_of(stretch.ns, share);
  }
}

}  // namespace

void ReadingStats::add(OptionalInt reading) {
  if (reading) add({.min = reading, .max = reading, .sum = *reading, .count = 1});
}

void ReadingStats::add(const ReadingStats& other) {
  if (other.count == 0) return;
  min = count > 0 ? std::min(min, other.min) : other.min;
  max = std::max(max, other.max);
  sum += other.sum;
  count += other.count;
}

void HealthReadings::add(const HealthReadings& other) {
  using R = HealthReadings;
  for (const auto stats : {&R::sm_mhz, &R::memory_mhz, &R::power_mw, &R::temperature_c,
                           &R::memory_used_bytes, &R::throttled_sm_mhz})
    (this->*stats).add(other.*stats);
  count += other.count;
  throttle_known += other.throttle_known;
  throttled += other.throttled;
  reasons.insert(other.reasons.begin(), other.reasons.end());
}

void GpuHealth::add(ProcessId process, const Health& health) {
  Tally& tally = tallies_[{process, health.device}];
  ++tally.count;
  tally.sm_mhz.add(health.sm_mhz);
  tally.memory_mhz.add(health.memory_mhz);
  tally.power_mw.add(health.power_mw);
  tally.temperature_c.add(health.temperature_c);
  tally.memory_used_bytes.add(health.memory_used_bytes);
  tally.energy_mj.add(health.energy_mj);
  if (health.energy_mj) tally.time_ns.add(health.time_ns);
  if (!health.throttle_unknown || !health.throttle.empty()) ++tally.throttle_known;
  if (health.throttle.empty()) return;
  ++tally.throttled;
  tally.throttled_sm_mhz.add(health.sm_mhz);
  tally.reasons.insert(health.throttle.begin(), health.throttle.end());
}

std::vector<GpuReadings> GpuHealth::by_gpu(const Processes& processes) const {
  struct Joined {
    GpuReadings gpu;
    std::vector<Metered> stretches;
  };
  std::map<std::tuple<std::string, std::string, int64_t>, Joined> joined;
  for (const auto& [key, tally] : tallies_) {
    const auto& [process, number] = key;
    const ProcessSummary& summary = processes[process];
    const auto known = summary.devices.find(number);
    const Device device = known != summary.devices.end() ? known->second : Device{number};
    auto& [gpu, stretches] =
        joined[{summary.process.host, device.uuid, device.uuid.empty() ? number : 0}];
    if (gpu.processes.empty() || number < gpu.device.device) gpu.device = device;
    gpu.host = summary.process.host;
    gpu.processes.push_back(process);
    gpu.add(tally);
    if (tally.energy_mj.count < 2) continue;
    stretches.push_back({*tally.energy_mj.min, *tally.energy_mj.max,
                         Total{*tally.time_ns.max} - *tally.time_ns.min});
  }

  std::vector<GpuReadings> gpus;
  for (auto& [key, each] : joined) {
    add_energy(each.gpu, each.stretches);
    gpus.push_back(std::move(each.gpu));
  }
  std::ranges::sort(gpus, {}, [](const GpuReadings& gpu) {
    return std::tie(gpu.host, gpu.device.device, gpu.device.uuid);
  });
  return gpus;
}

}  // namespace gpuprofile::tool
