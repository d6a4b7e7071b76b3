#include "analysis/counters/sample_totals.h"

#include <algorithm>

#include "record/shares.h"

namespace gpuprofile::tool {

void SampleTotals::add(ProcessId process, const Sample& sample) {
  if (sample.span_ns <= 0) return;
  Tally& tally = tallies_[process][sample.device];
  ++tally.samples;
  tally.span_ns += sample.span_ns;
  const auto ns = static_cast<double>(sample.span_ns);
  for (const auto& [name, value] : sample.counters) {
    Sums& sums = entry(tally.sums, name);
    sums.sum += value;
    sums.sum_by_time += static_cast<long double>(value) * ns;
    sums.span_ns += ns;
    sums.peak = std::max(sums.peak, value);
    sums.peak_per_ns = std::max(sums.peak_per_ns, value / ns);
  }
}

void SampleTotals::add(ProcessId process, const Counter& counter) {
  definitions_[{process, counter.name}] = counter;
}

SampledCounter SampleTotals::summarised(ProcessId process, const std::string& name,
                                        const Sums& sums) const {
  constexpr double ns_per_second = 1e9;
  const auto found = definitions_.find({process, name});
  const Counter definition = found == definitions_.end() ? Counter{} : found->second;
  if (definition.combine != Combine::sum) {
    const auto mean = static_cast<double>(sums.sum_by_time / sums.span_ns);
    const double ceiling = ceiling_of(definition);
    return {.name = name,
            .unit = definition.unit,
            .mean = std::min(mean, ceiling),
            .peak = std::min(sums.peak, ceiling)};
  }
  return {.name = name,
          .unit = definition.unit,
          .total = static_cast<double>(sums.sum),
          .mean = static_cast<double>(sums.sum / sums.span_ns) * ns_per_second,
          .peak = sums.peak_per_ns * ns_per_second};
}

std::vector<SampledDevice> SampleTotals::devices(const Processes& processes) const {
  std::vector<SampledDevice> list;
  for (const ProcessSummary* process : processes.sorted()) {
    const auto found = tallies_.find(process->id);
    if (found == tallies_.end()) continue;
    for (const auto& [device, tally] : found->second) {
      list.push_back({process, device, tally.samples, tally.span_ns});
      for (const auto& [name, sums] : tally.sums) {
        list.back().counters.push_back(summarised(process->id, name, sums));
      }
    }
  }
  return list;
}

}  // namespace gpuprofile::tool
