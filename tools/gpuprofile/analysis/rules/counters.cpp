// Faults in a kernel's code that its counters give away.
#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/counters/limits.h"
#include "analysis/rules/locating.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "analysis/source/blame.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

constexpr double warp_lanes = 32;

struct CodeFault {
  /// Goes on from the kernel's name.
  std::string text;
  /// The share of the work concerned that is for nothing.
  double waste = 0;
};

/// `diagnose` takes a kernel and its readings, and may give a CodeFault.
std::vector<Finding> kernels_with(const auto& diagnose, const Profile& profile,
                                  const Symptom& symptom = {}) {
  std::vector<Finding> findings;
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    if (kernel.counters.empty() || is_vendors(kernel.base_name, kernel.signature)) continue;
    const std::optional fault = diagnose(kernel, Readings(kernel.counters));
    if (!fault) continue;
    const Total ns = part_of(kernel.times.total_ns(), std::clamp(fault->waste, 0.0, 1.0));
    // Counting stretches the run, so the kernels' own time is the measure. One launch of a kernel
    // that is being tuned may be brief.
    const Total all_ns = profile.get<KernelTotals>().total_ns();
    if (ns < std::min(rules::least_at_stake_ns, all_ns / 100)) continue;
    const Finding finding{.text = formatted("{} {}", kernel.name, fault->text),
                          .at_stake_ns = ns,
                          .kernel = kernel.name};
    findings.push_back(at_kernels_line(
        profile, rules::located(profile, finding, "It is launched at", kernel), kernel, symptom));
  }
  return findings;
}

Symptom access_that_stalls(std::vector<std::string_view> reasons) {
  return {std::move(reasons), {"[", "->", "load", "store", "= *", "__ld", "__st"}};
}

/// Loads or stores, as the old names and today's spell them.
struct Access {
  std::string_view word;
  std::string_view op;
};
constexpr std::array accesses{Access{"load", "ld"}, Access{"store", "st"}};

MaybeNumber global_sectors(const Access& access, const Readings& readings) {
  return readings.per_launch(
      {formatted("g{}_transactions", access.op),
       formatted("l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum", access.op)});
}

MaybeNumber sectors_per_request(const Access& access, const Readings& readings) {
  const std::string_view op = access.op;
  const MaybeNumber given = readings.mean(
      {formatted("g{}_transactions_per_request", op),
       formatted("l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_{}.ratio", op)});
  const MaybeNumber requests = readings.per_launch(
      {formatted("l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum", op),
       formatted("g{}_request", op), formatted("smsp__inst_executed_op_global_{}.sum", op)});
  return given ? given : quotient(global_sectors(access, readings), requests);
}

std::optional<CodeFault> scattered(const Access& access, const Readings& readings) {
  // A warp that reads one word uses little of its sector, and is perfectly coalesced.
  constexpr double for_floats = 4;
  constexpr double for_widest_type = 16;
  const double sectors = sectors_per_request(access, readings).value_or(0);
  MaybeNumber used = readings.share(
      {formatted("g{}_efficiency", access.op),
       formatted("smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.pct", access.op)});
  // Under one byte of each sector is impossible: the metric leaves out asynchronous copies.
  if (used < 1.0 / 33) used.reset();
  if (used ? sectors <= for_floats || *used > 0.55 : sectors <= for_widest_type) return {};

  const double all = global_sectors(accesses[0], readings).value_or(0) +
                     global_sectors(accesses[1], readings).value_or(0);
  const double part = quotient(global_sectors(access, readings), all).value_or(1);
  const double waste = part * (1 - used.value_or(for_widest_type / sectors));
  if (waste < 0.2) return {};
  return CodeFault{
      formatted("touches {} sectors of 32 bytes in each global {} of a warp, {}. Let neighbouring "
                "threads take neighbouring addresses.",
                number_text(sectors), access.word,
                used ? formatted("and uses {} of their bytes", percent_text(*used))
                     : "where 32 adjacent floats take 4"),
      waste};
}

std::optional<CodeFault> diagnose_scatter(const KernelSummary& /*kernel*/,
                                          const Readings& readings) {
  const std::optional loads = scattered(accesses[0], readings);
  const std::optional stores = scattered(accesses[1], readings);
  return loads && (!stores || loads->waste >= stores->waste) ? loads : stores;
}

std::optional<CodeFault> diagnose_banks(const KernelSummary& /*kernel*/, const Readings& readings) {
  double conflicts = 0;
  double turns = 0;
  for (const auto& [word, op] : accesses) {
    const MaybeNumber extra = readings.per_launch(
        {formatted("shared_{}_bank_conflict", op),
         formatted("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum", op)});
    const MaybeNumber all = readings.per_launch(
        {formatted("shared_{}_transactions", word),
         formatted("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum", op)});
    if (!extra || !all) continue;
    conflicts += *extra;
    turns += *all;
  }
  // Other traffic in the L1 cache causes some conflicts, even in code that has none of its own.
  const double waste = quotient(conflicts, turns).value_or(0);
  if (waste < 0.3) return {};
  return CodeFault{
      formatted("takes {} turns at shared memory in a launch, and {} of them are repeats for bank "
                "conflicts. Pad each row of the array by one element, as in tile[32][33].",
                number_text(turns), percent_text(std::min(waste, 1.0))),
      waste};
}

/// The lanes that an average warp has threads for: a block of 40 threads has two warps.
double lanes_launched(const std::optional<Extent>& block) {
  if (!block) return warp_lanes;
  const double threads = volume_of(block);
  return threads / std::ceil(threads / warp_lanes);
}

std::optional<CodeFault> diagnose_lanes(const KernelSummary& kernel, const Readings& readings) {
  MaybeNumber active = readings.mean({"smsp__thread_inst_executed_pred_on_per_inst_executed.ratio",
                                      "smsp__thread_inst_executed_per_inst_executed.ratio"});
  if (const MaybeNumber share =
          readings.share({"warp_nonpred_execution_efficiency", "warp_execution_efficiency"})) {
    active = *share * warp_lanes;
  }
  const double launched = lanes_launched(kernel.counted.block);
  if (!active || *active > 0.65 * launched) return {};
  return CodeFault{
      formatted("has {} of a warp's {} threads at work in the average instruction. Arrange the "
                "work so that the threads of a warp take the same branches.",
                number_text(*active), number_text(launched)),
      1 - (*active / launched)};
}

std::optional<CodeFault> diagnose_spills(const KernelSummary& kernel, const Readings& readings) {
  const MaybeNumber local =
      sum_of(readings.per_launch({"local_load", "smsp__inst_executed_op_local_ld.sum"}),
             readings.per_launch({"local_store", "smsp__inst_executed_op_local_st.sum"}));
  const MaybeNumber all = readings.per_launch({"inst_executed", "smsp__inst_executed.sum"});
  const double waste = quotient(local, all).value_or(0);
  if (waste < 0.03) return {};
  const OptionalInt regs = kernel.counted.regs;
  const std::string room = regs ? formatted(" A thread has {} registers.", *regs) : "";
  return CodeFault{
      formatted("spends {} of its instructions on local memory, where spilled registers and "
                "indexed arrays go.{} Allow it more registers, with __launch_bounds__ or "
                "-maxrregcount, and index its arrays by constants only.",
                percent_text(std::min(waste, 1.0)), room),
      waste};
}

std::optional<CodeFault> diagnose_atomics(const KernelSummary& /*kernel*/,
                                          const Readings& readings) {
  const MaybeNumber busiest = saturated_atomics(readings);
  const MaybeNumber average =
      readings.share({"lts__d_atomic_input_cycles_active.avg.pct_of_peak_sustained_elapsed"});
  if (!busiest || !average || *average > *busiest / 4) return {};
  return CodeFault{
      formatted(
          "queues its atomics at a few addresses: one slice of the L2 cache is busy with them "
          "for {} of the time, and the average slice for {}. Add up within each warp or "
          "block first, in shared memory, and then make one atomic for all.",
          percent_text(*busiest), percent_text(*average)),
      *busiest - *average};
}

/// For a launch whose shape leaves room for more warps than it had.
std::string remedy_for_empty_places(const CountedLaunch& launch, OptionalInt sms) {
  // An SM starts a block about every 100 ns, so it stays empty if blocks last only a few of those.
  constexpr double brief_block_ns = 3000;
  if (!launch.grid || !launch.blocks_per_sm || !sms)
    return "Give it more warps, or share the work evenly among them.";
  const double blocks = volume_of(launch.grid);
  const double room = static_cast<double>(*launch.blocks_per_sm) * static_cast<double>(*sms);
  if (blocks < room) {
    return formatted("It has {} blocks where {} fit at once: launch more, each with less work.",
                     number_text(blocks), number_text(room));
  }
  if (static_cast<double>(launch.gpu_ns.value_or(INT64_MAX)) * room / blocks < brief_block_ns) {
    return formatted(
        "Its {} blocks end faster than new ones can start: launch fewer, and give each "
        "thread several elements.",
        number_text(blocks));
  }
  return "Some of its warps end long before the others: share the work evenly among them.";
}

/// Empty if the launch's shape leaves room for more warps than it had.
std::string occupancy_remedy(const CountedLaunch& launch) {
  if (launch.occupancy.value_or(1) >= 0.5) return "";
  const std::string most = percent_text(launch.occupancy.value_or(0));
  if (launch.occupancy_limit == OccupancyLimit::registers) {
    return formatted("Its {} registers a thread allow {}: lower them with __launch_bounds__.",
                     launch.regs.value_or(0), most);
  }
  if (launch.occupancy_limit == OccupancyLimit::shared_memory) {
    return formatted("Its {} of shared memory a block allow {}: use less.",
                     bytes_text(launch.smem_bytes), most);
  }
  return formatted("Its block size allows {}: try blocks of 128 or 256 threads.", most);
}

std::optional<CodeFault> diagnose_occupancy(const KernelSummary& kernel, const Readings& readings,
                                            OptionalInt sms) {
  constexpr double low = 0.3;
  // A shorter kernel is over before its SMs have filled.
  constexpr int64_t long_enough_ns = 20'000;
  MaybeNumber achieved = readings.share({"sm__warps_active.avg.pct_of_peak_sustained_active"});
  if (!achieved) achieved = readings.mean({"achieved_occupancy"});
  if (!achieved || *achieved >= low) return {};
  // More warps cannot help a kernel that already keeps a unit busy, as matrix products do.
  const std::vector units = limits_of(kernel).units;
  if ((!units.empty() && units.front().share >= saturated_share) || saturated_atomics(readings))
    return {};

  std::string remedy = occupancy_remedy(kernel.counted);
  if (remedy.empty()) {
    if (kernel.times.mean_ns() < long_enough_ns) return {};
    remedy = remedy_for_empty_places(kernel.counted, sms);
  }
  return CodeFault{
      formatted("fills {} of a busy SM's places for warps, too few to hide waiting. {}",
                percent_text(*achieved), remedy),
      1 - (*achieved / low)};
}

}  // namespace

std::vector<Finding> rules::uncoalesced(const Profile& profile) {
  return kernels_with(diagnose_scatter, profile,
                      access_that_stalls({"lg_throttle", "long_scoreboard"}));
}

std::vector<Finding> rules::bank_conflicts(const Profile& profile) {
  return kernels_with(diagnose_banks, profile,
                      access_that_stalls({"mio_throttle", "short_scoreboard"}));
}

std::vector<Finding> rules::atomics(const Profile& profile) {
  return kernels_with(diagnose_atomics, profile, {.words = {"atomic"}});
}

std::vector<Finding> rules::divergence(const Profile& profile) {
  return kernels_with(diagnose_lanes, profile);
}

std::vector<Finding> rules::spills(const Profile& profile) {
  return kernels_with(diagnose_spills, profile);
}

std::vector<Finding> rules::low_occupancy(const Profile& profile) {
  const auto diagnose = [&](const KernelSummary& kernel, const Readings& readings) {
    return diagnose_occupancy(kernel, readings, profile.get<LaunchShapes>().sms());
  };
  return kernels_with(diagnose, profile);
}

}  // namespace gpuprofile::tool
