#include "analysis/counters/limits.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// A unit, and a counter of its share of the peak.
struct Gauge {
  std::string_view unit;
  /// A base of today's metrics, or an old name.
  std::string_view counter;
  /// What an old name reads at the peak.
  double full = 100;
};

constexpr auto memory_gauges = std::to_array<Gauge>({
    {"dram", "dram__throughput"},
    {"dram", "dram__bytes"},
    {"dram", "gpu__dram_throughput"},
    {"dram", "dram_utilization", 10},
    {"l2", "lts__throughput"},
    {"l2", "lts__t_sectors"},
    {"l2", "lts__lts2xbar_cycles_active"},
    {"l2", "lts__xbar2lts_cycles_active"},
    {"l2", "l2_utilization", 10},
    {"l1", "l1tex__throughput"},
    {"l1", "l1tex__data_pipe_lsu_wavefronts"},
    {"l1", "l1tex__lsuin_requests"},
    {"l1", "shared_utilization", 10},
    {"any", "gpu__compute_memory_throughput"},
});

constexpr auto compute_gauges = std::to_array<Gauge>({
    {"issue", "sm__issue_active"},
    {"issue", "sm__inst_executed"},
    {"issue", "issue_slot_utilization"},
    {"fp32", "sm__pipe_fma_cycles_active"},
    {"fp32", "flop_sp_efficiency"},
    {"fp64", "sm__inst_executed_pipe_fp64"},
    {"fp64", "sm__pipe_fp64_cycles_active"},
    {"fp64", "flop_dp_efficiency"},
    {"fp16", "flop_hp_efficiency"},
    {"integer", "sm__inst_executed_pipe_alu"},
    {"special", "sm__inst_executed_pipe_xu"},
    {"tensor", "sm__pipe_tensor_cycles_active"},
    {"any", "sm__throughput"},
});

/// The others are kept below these: `fp32` and `fp16` by `issue`.
constexpr auto memory_units = std::to_array<std::string_view>({"dram", "l2", "l1"});
constexpr auto compute_units =
    std::to_array<std::string_view>({"issue", "fp64", "integer", "special", "tensor"});

struct Precision {
  std::string_view name;
  std::string_view operations;
  Gauge gauge;
};

constexpr auto precisions = std::to_array<Precision>({
    {"fp32", "flop_count_sp", {.counter = "flop_sp_efficiency"}},
    {"fp64", "flop_count_dp", {.counter = "flop_dp_efficiency"}},
    {"fp16", "flop_count_hp", {.counter = "flop_hp_efficiency"}},
    {"tensor", "flop_count_tensor", {.counter = "sm__pipe_tensor_cycles_active"}},
});

MaybeNumber read_gauge(const Gauge& gauge, const Readings& readings) {
  const std::string by_unit = formatted("{}.avg.pct_of_peak_sustained_elapsed", gauge.counter);
  const std::string in_all = formatted("{}.sum.pct_of_peak_sustained_elapsed", gauge.counter);
  return quotient(readings.mean({by_unit, in_all, gauge.counter}), gauge.full);
}

void sort_by_share(std::vector<Load>& loads) {
  std::ranges::stable_sort(loads, std::greater(), &Load::share);
}

/// The units of memory, or those of compute.
struct Side {
  /// Busiest first.
  std::vector<Load> loads;
  std::vector<std::string_view> uncounted;

  Side(std::span<const Gauge> gauges, std::span<const std::string_view> needed,
       const Readings& readings) {
    for (const Gauge& gauge : gauges) {
      const MaybeNumber share = read_gauge(gauge, readings);
      if (!share) continue;
      if (loads.empty() || loads.back().unit != gauge.unit)
        loads.push_back({std::string(gauge.unit)});
      loads.back().share = std::max(loads.back().share, *share);
    }
    sort_by_share(loads);
    const auto has = [&](std::string_view unit) {
      return std::ranges::count(loads, unit, &Load::unit) > 0;
    };
    if (!has("any")) std::ranges::remove_copy_if(needed, std::back_inserter(uncounted), has);
  }

  std::optional<Load> busiest() const {
    return loads.empty() ? std::nullopt : std::optional(loads.front());
  }
  double share() const { return loads.empty() ? 0 : loads.front().share; }
};

/// Empty unless `name` is an old name or one of today's metrics for the share of a stall reason.
std::string_view stall_reason_in(std::string_view name) {
  constexpr auto forms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"stall_", ""}, {"sm__warp_issue_stalled_", "_per_warp_active.pct"}});
  for (const auto& [prefix, suffix] : forms) {
    if (!name.starts_with(prefix) || !name.substr(prefix.size()).ends_with(suffix)) continue;
    const std::string_view reason =
        name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    if (reason.find('.') == std::string_view::npos) return reason;
  }
  return {};
}

// Backwards, so that an old name comes before its own expression and is the one kept.
std::vector<Load> stalls_of(const Readings& readings) {
  std::vector<Load> stalls;
  std::set<const CombinedCounter*> seen;
  for (auto named = readings.all().rbegin(); named != readings.all().rend(); ++named) {
    const auto& [name, counter] = *named;
    const std::string_view reason = stall_reason_in(name);
    // A warp that issues, or is ready and only waits its turn, is a sign of health.
    if (reason.empty() || reason == "selected" || reason == "not_selected") continue;
    const bool is_share = counter->unit == "percent" || name.ends_with(".pct");
    if (is_share && std::ranges::count(stalls, reason, &Load::unit) == 0 &&
        seen.insert(counter).second)
      stalls.push_back({std::string(reason), readings.share({name}).value_or(0)});
  }
  sort_by_share(stalls);
  return stalls;
}

// A unit that was not counted may be the busiest. That matters only if it is on the other side.
Limiter limiter_of(const Side& memory, const Side& compute) {
  const bool is_memory = memory.share() >= compute.share();
  const double share = std::max(memory.share(), compute.share());
  const bool has_rival = !(is_memory ? compute : memory).uncounted.empty();
  if (share >= (has_rival ? decisive_share : saturated_share + share_noise))
    return is_memory ? Limiter::memory : Limiter::compute;
  const bool all_are_counted = memory.uncounted.empty() && compute.uncounted.empty();
  return all_are_counted && share < saturated_share - share_noise ? Limiter::latency
                                                                  : Limiter::none;
}

/// Compilers load a constant with a half-precision multiply-add, a few times in a thread.
bool has_half_arithmetic(const CountedLaunch& launch, const Readings& readings) {
  constexpr double most_for_constants = 16;
  return readings.per_launch({"flop_count_hp"}) >
         most_for_constants * volume_of(launch.grid) * volume_of(launch.block);
}

MaybeNumber dram_rate(const Readings& readings) {
  if (const MaybeNumber both = readings.per_second({"dram__bytes.sum"})) return both;
  const MaybeNumber read = readings.per_second({"dram_read_bytes", "dram__bytes_read.sum"});
  const MaybeNumber written = readings.per_second({"dram_write_bytes", "dram__bytes_write.sum"});
  return read && written ? sum_of(read, written) : std::nullopt;
}

// A rate over its share of the peak is the peak, at the clocks that the kernel really ran at.
std::optional<Roofline> roofline_of(const CountedLaunch& launch, const Readings& readings) {
  const MaybeNumber bytes = dram_rate(readings);
  MaybeNumber dram_share = read_gauge({.counter = "dram__bytes"}, readings);
  if (!dram_share) dram_share = read_gauge({.counter = "dram__throughput"}, readings);
  const MaybeNumber peak_bytes = quotient(bytes, dram_share);
  if (!bytes || !peak_bytes || *bytes == 0) return std::nullopt;

  std::optional<Roofline> roofline;
  double greatest_share = 0;
  for (const Precision& precision : precisions) {
    const double flops = readings.per_second({precision.operations}).value_or(0);
    const double share = read_gauge(precision.gauge, readings).value_or(0);
    if (flops == 0 || share <= greatest_share) continue;
    if (precision.name == "fp16" && !has_half_arithmetic(launch, readings)) continue;
    greatest_share = share;
    roofline = {precision.name, flops, *bytes, flops / share, *peak_bytes};
  }
  return roofline;
}

}  // namespace

double Roofline::roof_flops_per_second() const {
  return std::min(peak_flops_per_second, flops_per_byte() * peak_bytes_per_second);
}

Limiter Roofline::roof() const {
  return roof_flops_per_second() < peak_flops_per_second ? Limiter::memory : Limiter::compute;
}

KernelLimits limits_of(const KernelSummary& kernel) {
  const Readings readings(kernel.counters);
  if (readings.all().empty()) return {};
  const Side memory(memory_gauges, memory_units, readings);
  const Side compute(compute_gauges, compute_units, readings);
  KernelLimits limits{.memory = memory.busiest(),
                      .compute = compute.busiest(),
                      .stalls = stalls_of(readings),
                      .limiter = limiter_of(memory, compute),
                      .roofline = roofline_of(kernel.counted, readings)};
  for (const Side* side : {&memory, &compute}) {
    limits.units.insert(limits.units.end(), side->loads.begin(), side->loads.end());
    limits.uncounted.insert(limits.uncounted.end(), side->uncounted.begin(), side->uncounted.end());
  }
  sort_by_share(limits.units);
  return limits;
}

// Only one slice can serve an address, and the cache's average over its slices hides that one.
MaybeNumber saturated_atomics(const Readings& readings) {
  const MaybeNumber share =
      readings.share({"lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed"});
  return share >= saturated_share ? share : std::nullopt;
}

}  // namespace gpuprofile::tool
