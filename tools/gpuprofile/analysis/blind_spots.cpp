#include "analysis/blind_spots.h"

#include <algorithm>
#include <array>
#include <set>

#include "analysis/cluster/runs.h"
#include "analysis/logged_settings.h"
#include "format/launch_row.h"
#include "model/other_profilers.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

bool is_a_torch_trace(const Profile& profile) {
  return profiler_of(profile.processes()) == profilers::torch;
}

bool left_work_out(const ProcessSummary& each) {
  const auto narrows = [&](std::string_view key) {
    const std::string_view glob = logged_setting(each.process, key).value_or("");
    return !glob.empty() && glob != "*";
  };
  return narrows("trace.kernels") || narrows("trace.range") ||
         logged_switch(each.process, "trace.copies") == false;
}

std::string about_gaps(const Profile& profile) {
  const std::string_view doubt = doubt_about_gaps(profile);
  const IdleTime& idle = profile.get<Timeline>().idle();
  if (doubt.empty() || idle.totals().total() == 0) {
    return idle.untraced_ns() > 0
               ? formatted(
                     "Tracing was off for {} between the first operation and the last. That "
                     "time is in no figure.",
                     time_text(idle.untraced_ns()))
               : "";
  }
  return formatted("{}, so the gaps are not all the program's own, and no finding rests on them.",
                   doubt);
}

std::string about_device_launches(const Profile& profile) {
  if (!profile.get<Timeline>().has_unseen(UnseenReason::device_launch)) return "";
  return "The program can launch kernels or graphs from the GPU, and CUPTI has no record of those. "
         "They are in no total, and the time in which they may have run counts as unknown. To time "
         "them, put CUDA events round the launch that starts them.";
}

std::string about_conditional_limit(const Profile& profile) {
  if (!profile.get<Timeline>().has_unseen(UnseenReason::conditional_limit)) return "";
  return "Tracing stopped early, as CUPTI had no room for more kernels inside conditional nodes. "
         "The time after that counts as unknown. Run again with [trace] graphs = whole.";
}

std::string about_counted_only(const Profile& profile) {
  if (!profile.get<Timeline>().has_unseen(UnseenReason::counted_only)) return "";
  return "This CUPTI cannot both count and trace, so the totals are of the counted launches alone, "
         "and the time between them counts as unknown. Run again without counters for the rest.";
}

std::string about_calls(const Profile& profile) {
  const auto& timeline = profile.get<Timeline>();
  if (timeline.has_summaries()) {
    return formatted(
        "Summarised work has no gaps, ranges, steps or memory to show. For those, trace a stretch "
        "of the run with [log] detail = launches{}.",
        profile.get<RankWork>().estimated() ? " and [trace] sample = 100%" : "");
  }
  if (!timeline.lacks_calls() || timeline.idle().totals().total() == 0) return "";
  return "The log has no call lines, so waiting, allocating and loading cannot be told from other "
         "idle time, and memory is unknown. " +
         how_to_get(profile, "[trace] calls = true");
}

std::string about_memory(const Profile& profile) {
  const bool partial = profile.processes().any([&](const ProcessSummary& each) {
    return std::ranges::any_of(profile.get<MemoryUse>().of(each.id), &MemoryPool::partial);
  });
  if (!partial) return "";
  return "Allocations and frees were not logged for all of the run, so more memory may have been "
         "in use. Trace the whole run, with [log] detail = launches and within [log] max_size.";
}

/// "a.out", "a.out and 2 other files". Empty if no kernel's line is missing for that reason.
std::string files_without_lines(const Profile& profile, NoLine why) {
  if (profile.stacks().has_python_frames()) return "";
  std::set<std::string> modules;
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    for (const LaunchSite& site : profile.places().native().sites_of(kernel.symbol)) {
      if (site.why == why) modules.insert(site.module.substr(site.module.rfind('/') + 1));
    }
  }
  if (modules.size() < 2) return modules.empty() ? "" : *modules.begin();
  return formatted("{} and {}", *modules.begin(), counted(modules.size() - 1, "other file"));
}

std::string about_stacks(const Profile& profile) {
  const StackTable& stacks = profile.stacks();
  if (stacks.has_native_stacks() || stacks.has_python_frames() ||
      profile.get<KernelTotals>().launches() == 0)
    return "";
  if (is_a_torch_trace(profile))
    return "The trace has no stacks, so no launching line is known. Record with with_stack=True.";
  return "The log has no stack lines, so no launching line is known. " +
         how_to_get(profile, "[trace] stacks = first");
}

std::string about_functions(const Profile& profile) {
  if (!is_a_torch_trace(profile) || !profile.stacks().has_python_frames()) return "";
  return "torch.profiler records functions and not their lines, so each line here stands for its "
         "whole function. It also slows each Python call, which lengthens the idle time. "
         "`gpuprofile run` does neither.";
}

std::string about_other_ranks(const Profile& profile) {
  if (!is_a_torch_trace(profile)) return "";
  for (const Run& run : runs_of(profile.processes())) {
    const int64_t size = run.first().world_size.value_or(0);
    if (std::ssize(run.members) >= size) continue;
    return formatted(
        "Only {} of the job's {} ranks {} a trace here. To compare them, trace the same steps on "
        "each, and name the folder.",
        grouped(run.members.size()), grouped(size), run.members.size() == 1 ? "has" : "have");
  }
  return "";
}

std::string about_ncu(const Profile& profile) {
  if (profiler_of(profile.processes()) != profilers::ncu) return "";
  return "ncu runs each kernel alone, by default with empty caches and at the base clock, and "
         "gives "
         "no copies or start times. For the program's own times, use `gpuprofile run`.";
}

std::string about_many_stacks(const Profile& profile) {
  if (!profile.stacks().overflowed() && !profile.origins().overflowed()) return "";
  return formatted(
      "The logs have more than {} different stacks or {} frames, so the work of later ones has no "
      "line. Report fewer logs at a time, or trace a shorter stretch of the run.",
      grouped(StackTable::max_stacks), grouped(StackTable::max_frames));
}

std::string about_debug_information(const Profile& profile) {
  const std::string files = files_without_lines(profile, NoLine::no_debug_information);
  if (files.empty()) return "";
  return formatted("No launching lines from {}: no debug information. {}", files,
                   files.starts_with("libtorch") ? "The log has no Python stacks either. For "
                                                   "PyTorch's operators, use report --by operator."
                                                 : "Build with -g, and do not strip.");
}

std::string about_changed_files(const Profile& profile) {
  const std::string files = files_without_lines(profile, NoLine::changed);
  if (files.empty()) return "";
  return formatted(
      "No launching lines from {}: changed since the run. Run again, or put that build back.",
      files);
}

std::string about_missing_files(const Profile& profile) {
  const std::string files = files_without_lines(profile, NoLine::missing);
  if (files.empty()) return "";
  return formatted(
      "No launching lines from {}: not readable here. Report where the program ran, with its "
      "files in place.",
      files);
}

std::string about_tail_calls(const Profile& profile) {
  const std::string files = files_without_lines(profile, NoLine::tail_call);
  if (files.empty()) return "";
  return formatted(
      "Some launching lines from {} are lost: a function that ends with a launch left the stack "
      "first. Build with -g -Xcompiler -fno-optimize-sibling-calls.",
      files);
}

std::string about_health(const Profile& profile) {
  // The first reading is taken within about a second.
  constexpr Total long_enough_ns = 2'000'000'000;
  const auto& processes = profile.processes();
  const bool lasted = processes.any([&](const ProcessSummary& each) {
    return each.last_seen_ns && Total{*each.last_seen_ns} - *each.first_seen_ns > long_enough_ns;
  });
  if (!lasted || !profile.get<GpuHealth>().by_gpu(processes).empty()) return "";
  return "The log has no health lines, so clocks, throttling and energy are unknown. " +
         how_to_get(profile, "the driver's libnvidia-ml.so.1 (NVML), and [trace] health = true");
}

std::string about_throttling(const Profile& profile) {
  const auto gpus = profile.get<GpuHealth>().by_gpu(profile.processes());
  if (std::ranges::count(gpus, 0, &GpuReadings::throttle_known) == 0) return "";
  return "NVML would not say whether a GPU was throttled. Compare its SM clock with the highest in "
         "nvidia-smi -q -d CLOCK.";
}

std::string about_energy(const Profile& profile) {
  for (const GpuReadings& gpu : profile.get<GpuHealth>().by_gpu(profile.processes())) {
    if (gpu.energy_mj) continue;
    if (gpu.count > std::ssize(gpu.processes))
      return "NVML gave no rise in a GPU's energy meter. Its mean power times the span comes "
             "close.";
    return "The run was too short to measure energy, which takes two readings: about 2 s, or in a "
           "summary one [log] interval more.";
  }
  return "";
}

std::string about_migrations(const Profile& profile) {
  const bool managed = profile.processes().any([&](const ProcessSummary& each) {
    return std::ranges::count(profile.get<MemoryUse>().of(each.id), Memory::managed,
                              &MemoryPool::kind) > 0;
  });
  const bool asked = profile.processes().any([](const ProcessSummary& each) {
    return logged_switch(each.process, "trace.migrations") == true;
  });
  if (!managed || asked || !profile.get<Migrations>().totals().empty()) return "";
  return "The program uses managed memory, whose page faults hide in its kernels' times. Set "
         "GPU_PROFILE_TRACE_MIGRATIONS=1 to see them.";
}

std::string about_unended_ranges(const Profile& profile) {
  const int64_t count = profile.get<Timeline>().unended_ranges();
  if (count == 0) return "";
  return formatted(
      "{} never ended. All that a thread launches after such a range counts as inside it. Give "
      "each push a pop.",
      counted(count, "range"));
}

std::string about_many_ranges(const Profile& profile) {
  if (!profile.ranges().overflowed()) return "";
  return formatted(
      "Past {} different ranges, the rest count towards the ranges around them. Keep what varies "
      "in their names to numbers.",
      grouped(RangeTree::max_ranges));
}

std::string about_ambiguous_counters(const Profile& profile) {
  const auto& names = profile.get<KernelTotals>().ambiguous_counters();
  if (names.empty()) return "";
  return formatted(
      R"(Runs define the counter "{}"{} in different ways, so the values are left out. Report )"
      "each run by itself, or give each definition its own name.",
      *names.begin(), names.size() > 1 ? " and " + counted(names.size() - 1, "other") : "");
}

std::string about_collectives(const Profile& profile) {
  Total launches = 0;
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    if (kernel.base_name.starts_with("nccl"))
      launches += kernel.times.count() - kernel.times.untimed();
  }
  const Total unknown = launches - profile.get<Collectives>().launches();
  if (unknown <= 0) return "";
  if (!profiler_of(profile.processes()).empty()) {
    return formatted("{} of NCCL's {} no operation, size or group. `gpuprofile run` logs those.",
                     grouped(unknown), counted(launches, "launch has", "launches have"));
  }
  if (unknown < launches && profile.get<Timeline>().has_summaries()) {
    return formatted(
        "The collectives lack {} of NCCL's launches: those in graphs under launch sampling, and "
        "the last of a process that was killed.",
        grouped(unknown));
  }
  return formatted(
      "{} of NCCL's {} no operation, size or group. Run again under `gpuprofile run` or "
      "LD_PRELOAD, with NCCL 2.25 or later.",
      grouped(unknown), counted(launches, "launch has", "launches have"));
}

std::string about_unmatched(const Profile& profile) {
  Total all = 0;
  Total matched = 0;
  for (const CollectiveRow& row : profile.get<Collectives>().rows()) {
    all += row.count;
    matched += row.matched;
  }
  if (20 * matched >= 19 * all) return "";
  return formatted(
      "For {} of {} to NCCL, waiting cannot be told from transferring. That needs each member's "
      "{}.",
      grouped(all - matched), counted(all, "call"),
      is_a_torch_trace(profile) ? "trace of the same steps"
                                : "log of the same call, with [log] detail = launches");
}

struct SpotRow {
  std::string_view code;
  std::string (*describe)(const Profile&);
  bool is_about_lines = false;
};

constexpr auto spots = std::to_array<SpotRow>({
    {"gaps", about_gaps},
    {"device_launch", about_device_launches},
    {"conditional_limit", about_conditional_limit},
    {"counted_only", about_counted_only},
    {"calls", about_calls},
    {"memory", about_memory},
    {"ncu", about_ncu},
    {"other_ranks", about_other_ranks},
    {"collectives", about_collectives},
    {"unmatched", about_unmatched},
    {"stacks", about_stacks, true},
    {"functions", about_functions, true},
    {"many_stacks", about_many_stacks, true},
    {"debug_info", about_debug_information, true},
    {"changed_file", about_changed_files, true},
    {"missing_file", about_missing_files, true},
    {"tail_call", about_tail_calls, true},
    {"health", about_health},
    {"throttling", about_throttling},
    {"energy", about_energy},
    {"migrations", about_migrations},
    {"unended_range", about_unended_ranges},
    {"many_ranges", about_many_ranges},
    {"ambiguous_counter", about_ambiguous_counters},
});

}  // namespace

std::string_view doubt_about_gaps(const Profile& profile) {
  if (profile.processes().any(left_work_out)) return "[trace] left some of the GPU's work out";
  if (profile.get<Timeline>().windows() >= fewest_repeats) return "Tracing kept stopping";
  if (profile.processes().lost_records() > 0) return "Records were lost";
  if (std::ranges::any_of(profile.get<KernelTotals>().sorted(),
                          [](const KernelSummary& kernel) { return kernel.disturbed > 0; }))
    return "Counting held launches back";
  return "";
}

std::vector<BlindSpot> blind_spots_of(const Profile& profile) {
  std::vector<BlindSpot> found;
  for (const auto& [code, describe, is_about_lines] : spots) {
    if (std::string text = describe(profile); !text.empty())
      found.push_back({code, std::move(text), is_about_lines});
  }
  return found;
}

std::string how_to_get(const Profile& profile, std::string_view setting) {
  if (is_a_torch_trace(profile)) return "`gpuprofile run` logs what torch.profiler's trace lacks.";
  const auto is_table = [](const ProcessSummary& each) {
    return each.process.format == table_format;
  };
  if (std::ranges::all_of(profile.processes().all(), is_table))
    return "A table holds only launches; `gpuprofile run` logs the rest.";
  return formatted("Run again with {}, the default.", setting);
}

}  // namespace gpuprofile::tool
