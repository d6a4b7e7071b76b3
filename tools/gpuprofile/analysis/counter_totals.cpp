#include "analysis/counter_totals.h"

#include <algorithm>

#include "analysis/counters/shares.h"
#include "base/text.h"
#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

double weight_of(const Kernel& launch, std::string_view counter) {
  const auto given = std::ranges::find(launch.weights, counter, &CounterValue::name);
  if (given != launch.weights.end()) return std::max(given->value, 0.0);
  return static_cast<double>(measured_ns(launch).value_or(0));
}

CountedLaunch resources_of(const Kernel& launch) {
  return {.gpu_ns = measured_ns(launch),
          .grid = launch.grid,
          .block = launch.block,
          .blocks_per_sm = launch.blocks_per_sm,
          .regs = launch.regs,
          .smem_bytes = Total{launch.smem_static.value_or(0)} + launch.smem_dynamic.value_or(0),
          .occupancy = launch.occupancy,
          .occupancy_limit = launch.occupancy_limit};
}

}  // namespace

double volume_of(const std::optional<Extent>& extent) {
  double volume = 1;
  for (const int64_t side : extent.value_or(Extent{}))
    volume *= static_cast<double>(std::max<int64_t>(side, 1));
  return volume;
}

void CounterTotals::add(const Kernel& launch) {
  longest_ = std::max(longest_, resources_of(launch));
  const OptionalInt ns = measured_ns(launch);
  for (const auto& [name, value] : launch.counters) {
    Sums& sums = entry(sums_, name);
    const long double weight = weight_of(launch, name);
    ++sums.launches;
    sums.sum += value;
    sums.weighted_sum += weight * value;
    sums.weight += weight;
    sums.min = std::min(sums.min, value);
    sums.max = std::max(sums.max, value);
    if (!ns) continue;
    sums.timed_sum += value;
    sums.ns += *ns;
  }
}

void CounterTotals::Sums::merge(const Sums& other) {
  launches += other.launches;
  sum += other.sum;
  weighted_sum += other.weighted_sum;
  weight += other.weight;
  timed_sum += other.timed_sum;
  ns += other.ns;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

ByName<CounterTotals::Sums> CounterTotals::joined() const {
  ByName<std::string> spellings;
  for (const auto& [name, sums] : sums_) spellings[lower_case(name)] = name;
  ByName<Sums> all;
  for (const auto& [name, sums] : sums_) all[spellings[lower_case(name)]].merge(sums);
  return all;
}

std::vector<CombinedCounter> CounterTotals::combined(const CounterMeanings& meanings) const {
  std::vector<CombinedCounter> list;
  for (const auto& [name, sums] : joined()) {
    if (meanings.ambiguous().contains(lower_case(name))) continue;
    const long double per_launch = sums.sum / sums.launches;
    CombinedCounter counter{
        .name = name,
        .launches = sums.launches,
        .mean = static_cast<double>(sums.weight > 0 ? sums.weighted_sum / sums.weight : per_launch),
        .per_launch = static_cast<double>(per_launch)};
    if (sums.ns > 0) counter.per_second = static_cast<double>(sums.timed_sum / sums.ns * 1e9);
    if (const Counter* found = meanings.find(name)) {
      counter.unit = found->unit;
      counter.combine = found->combine;
      counter.expression = found->expression;
    }
    if (counter.combine == Combine::sum) {
      counter.value = static_cast<double>(sums.sum);
    } else if (counter.combine == Combine::max) {
      counter.value = sums.max;
    } else if (counter.combine == Combine::min) {
      counter.value = sums.min;
    } else {
      counter.combine = Combine::mean;
      counter.value = counter.mean;
    }
    list.push_back(std::move(counter));
  }
  fit_shares_to_their_whole(list);
  return list;
}

}  // namespace gpuprofile::tool
