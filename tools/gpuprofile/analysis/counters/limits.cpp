#include "analysis/counters/limits.h"

#include <algorithm>
#include <array>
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
    {"l2", "l2_utilization", 10},
    {"l1", "l1tex__throughput"},
    {"l1", "l1tex__data_pipe_lsu_wavefronts"},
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

void keep_greater(std::optional<Load>& greatest, std::string_view unit, MaybeNumber share) {
  if (share && (!greatest || *share > greatest->share)) greatest = {std::string(unit), *share};
}

std::optional<Load> busiest(std::span<const Gauge> gauges, const Readings& readings) {
  std::optional<Load> load;
  for (const Gauge& gauge : gauges) keep_greater(load, gauge.unit, read_gauge(gauge, readings));
  return load;
}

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
std::optional<Load> main_stall(const Readings& readings) {
  std::optional<Load> stall;
  for (auto named = readings.all().rbegin(); named != readings.all().rend(); ++named) {
    const auto& [name, counter] = *named;
    const std::string_view reason = stall_reason_in(name);
    // A warp that issues, or is ready and only waits its turn, is a sign of health.
    if (reason.empty() || reason == "selected" || reason == "not_selected") continue;
    if (counter->unit == "percent" || name.ends_with(".pct"))
      keep_greater(stall, reason, readings.share({name}));
  }
  return stall;
}

Limiter limiter_of(const KernelLimits& limits) {
  const double memory = limits.memory ? limits.memory->share : 0;
  const double compute = limits.compute ? limits.compute->share : 0;
  if (std::max(memory, compute) >= saturated_share)
    return memory >= compute ? Limiter::memory : Limiter::compute;
  return limits.memory && limits.compute ? Limiter::latency : Limiter::none;
}

MaybeNumber dram_rate(const Readings& readings) {
  if (const MaybeNumber both = readings.per_second({"dram__bytes.sum"})) return both;
  const MaybeNumber read = readings.per_second({"dram_read_bytes", "dram__bytes_read.sum"});
  const MaybeNumber written = readings.per_second({"dram_write_bytes", "dram__bytes_write.sum"});
  return read && written ? sum_of(read, written) : std::nullopt;
}

// A rate over its share of the peak is the peak, at the clocks that the kernel really ran at.
std::optional<Roofline> roofline_of(const Readings& readings) {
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
    greatest_share = share;
    roofline = {precision.name, flops, *bytes, flops / share, *peak_bytes};
  }
  return roofline;
}

}  // namespace

double Roofline::roof_flops_per_second() const {
  return std::min(peak_flops_per_second, flops_per_byte() * peak_bytes_per_second);
}

Limiter Roofline::bound() const {
  return roof_flops_per_second() < peak_flops_per_second ? Limiter::memory : Limiter::compute;
}

KernelLimits limits_of(const Readings& readings) {
  if (readings.all().empty()) return {};
  KernelLimits limits{.memory = busiest(memory_gauges, readings),
                      .compute = busiest(compute_gauges, readings),
                      .stall = main_stall(readings),
                      .roofline = roofline_of(readings)};
  limits.limiter = limiter_of(limits);
  return limits;
}

}  // namespace gpuprofile::tool
