#include "input/tables/ncu_metrics.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "input/tables/header.h"
#include "record/metric_endings.h"

namespace gpuprofile::tool::tables::ncu {
namespace {

struct Label {
  /// In lower case.
  std::string_view words;
  std::string_view metric;
  /// Where two metrics have the same words. Empty for any.
  std::string_view unit;
};

/// Those of the details page that the report uses. "SOL" ones are from before 2021.
constexpr auto labels = std::to_array<Label>({
    {"duration", "gpu__time_duration.sum"},
    {"compute (sm) throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"compute (sm) [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"sm [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"memory throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
     "percent"},
    {"memory [%]", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"memory throughput", "dram__bytes.sum.per_second"},
    {"dram throughput", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "percent"},
    {"sol dram", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"sol fb", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"l2 cache throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"l1/tex cache throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"l2 hit rate", "lts__t_sector_hit_rate.pct"},
    {"l1/tex hit rate", "l1tex__t_sector_hit_rate.pct"},
    {"executed instructions", "smsp__inst_executed.sum"},
    {"executed ipc active", "sm__inst_executed.avg.per_cycle_active"},
    {"avg. active threads per warp", "smsp__thread_inst_executed_per_inst_executed.ratio"},
    {"avg. not predicated off threads per warp",
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {"achieved occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {"theoretical occupancy", "sm__maximum_warps_per_active_cycle_pct"},
    {"registers per thread", "launch__registers_per_thread"},
    {"static shared memory per block", "launch__shared_mem_per_block_static"},
    {"dynamic shared memory per block", "launch__shared_mem_per_block_dynamic"},
});

/// A unit without its prefix, and what that stood for: "Kbyte" is 1000 of "byte".
std::pair<std::string, double> without_prefix(std::string_view written) {
  constexpr auto prefixes = std::to_array<std::pair<std::string_view, double>>(
      {{"", 1}, {"n", 1e-9}, {"u", 1e-6}, {"m", 1e-3}, {"k", 1e3}, {"g", 1e9}, {"t", 1e12}});
  constexpr auto bases = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"s", "second"}, {"second", "second"}, {"byte", "byte"}, {"hz", "hz"}});
  const std::string unit = lower_case(trim(written));
  for (const auto& [prefix, factor] : prefixes) {
    for (const auto& [base, name] : bases) {
      if (!unit.starts_with(prefix) || std::string_view(unit).substr(prefix.size()) != base)
        continue;
      // By the base and not by the letter's case, which a spreadsheet's user may have changed.
      return {std::string(name), prefix == "m" && name != "second" ? 1e6 : factor};
    }
  }
  return {unit == "%" ? "percent" : unit, 1};
}

std::string name_behind(std::string_view label, std::string_view unit) {
  // With --print-metric-name label-name, the name follows in brackets.
  if (const std::string_view name = unit_in(label); contains(name, "__")) label = name;
  std::string words = lower_case(label);
  for (const Label& known : labels) {
    if (known.words == words && (known.unit.empty() || known.unit == unit))
      return std::string(known.metric);
  }
  return words;
}

}  // namespace

Metric metric_of(std::string_view label, std::string_view unit) {
  const size_t slash = unit.find('/');
  auto [base, factor] = without_prefix(unit.substr(0, slash));
  if (slash != std::string_view::npos) {
    const auto [below, divisor] = without_prefix(unit.substr(slash + 1));
    base += "/" + below;
    factor /= divisor;
  } else if (base == "second") {
    base = "ns";
    factor *= 1e9;
  }
  // Releases before 2024 write "cycle/second".
  if (base == "hz") base = "cycle/second";
  const std::string name = name_behind(label, base);
  return {{.name = name, .unit = base, .combine = combine_by_ending(name)}, factor};
}

bool is_of_no_use(std::string_view section, std::string_view label) {
  const std::string words = lower_case(label);
  const std::string title = lower_case(section);
  return words.empty() || ((title == "launch statistics" || title == "occupancy") &&
                           name_behind(label, "") == words && !contains(words, "__"));
}

bool is_measured(std::string_view name) {
  constexpr auto others = std::to_array<std::string_view>(
      {"launch__", "derived__pct_occupancy", "device__", "profiler__", "numa__", "nvlink__",
       "c2clink__", "sm__maximum_warps", "smsp__maximum_warps"});
  return std::ranges::none_of(others, [&](auto start) { return name.starts_with(start); });
}

}  // namespace gpuprofile::tool::tables::ncu
