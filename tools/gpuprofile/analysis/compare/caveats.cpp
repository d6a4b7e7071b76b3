#include "analysis/compare/caveats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "analysis/profile.h"
#include "format/launch_row.h"
#include "model/other_profilers.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

std::string list_of_names(const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (!name.empty()) text += (text.empty() ? "" : " and ") + name;
  }
  return text;
}

std::string gpu_models_of(const Profile& profile) {
  std::set<std::string> names;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    for (const auto& [number, device] : summary->devices) names.insert(device.name);
  }
  return list_of_names(names);
}

std::string drivers_of(const Profile& profile) {
  std::set<std::string> versions;
  for (const ProcessSummary* summary : profile.processes().sorted())
    versions.insert(summary->process.driver_version);
  return list_of_names(versions);
}

std::string profilers_of(const Profile& profile) {
  std::set<std::string> names;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    const std::string_view other = profiler_of(summary->process);
    // An older tool's table may be our own export.
    if (!other.empty() || summary->process.format != table_format)
      names.emplace(other.empty() ? "gpuprofile" : other);
  }
  return list_of_names(names);
}

HealthReadings pooled_health_of(const Profile& profile) {
  HealthReadings all;
  for (const GpuReadings& gpu : profile.get<GpuHealth>().by_gpu(profile.processes())) all.add(gpu);
  return all;
}

OptionalInt rated_mhz_of(const Profile& profile, OptionalInt Device::* clock) {
  ReadingStats rated;
  for (const ProcessSummary* summary : profile.processes().sorted()) {
    for (const auto& [number, device] : summary->devices) rated.add(device.*clock);
  }
  return rated.mean();
}

/// Something that should be the same in both runs. An empty text is not known.
struct Setting {
  std::string_view code;
  std::string_view what;
  std::string (*of)(const Profile&);
};

constexpr std::array compared_settings = {
    Setting{"gpus_differ", "GPUs", gpu_models_of},
    Setting{"drivers_differ", "drivers", drivers_of},
    Setting{"profilers_differ", "profilers", profilers_of},
};

struct GpuClock {
  std::string_view name;
  ReadingStats HealthReadings::* measured;
  OptionalInt Device::* rated;
};

constexpr std::array compared_clocks = {
    GpuClock{"SM", &HealthReadings::sm_mhz, &Device::max_sm_mhz},
    GpuClock{"memory", &HealthReadings::memory_mhz, &Device::max_memory_mhz},
};

/// Something that makes one run's times less sure.
struct Blemish {
  std::string_view code;
  /// Follows "In OLD, ".
  std::string_view text;
  bool (*in)(const Profile&);
};

constexpr std::array blemishes = {
    Blemish{"throttled", "a GPU was throttled. Check its power limit and its cooling.",
            [](const Profile& run) { return pooled_health_of(run).throttled > 0; }},
    Blemish{"disturbed", "counting disturbed launches. Compare the times of runs with no counters.",
            [](const Profile& run) {
              return std::ranges::any_of(run.get<KernelTotals>().sorted(),
                                         [](const auto& kernel) { return kernel.disturbed > 0; });
            }},
    Blemish{"estimated", "only a sample was timed, so the noise is more than is shown.",
            [](const Profile& run) { return run.get<RankWork>().estimated(); }},
    Blemish{"lost", "records were lost, so counts are too low.",
            [](const Profile& run) { return run.processes().lost_records() > 0; }},
    Blemish{"cut_off", "a process has no end line: it was killed, crashed or is still running.",
            [](const Profile& run) {
              return run.processes().any(
                  [](const ProcessSummary& each) { return !each.exited() && !each.helped; });
            }},
    Blemish{"simulated", "the figures are simulated. No real GPU ran the program.",
            [](const Profile& run) { return run.processes().simulated(); }},
};

void add_clocks(std::vector<Caveat>& caveats, const Profile& before, const Profile& after) {
  constexpr double tolerance = 0.02;
  for (const GpuClock& clock : compared_clocks) {
    OptionalInt earlier = (pooled_health_of(before).*clock.measured).mean();
    OptionalInt later = (pooled_health_of(after).*clock.measured).mean();
    const bool measured = earlier && later;
    if (!measured) {
      earlier = rated_mhz_of(before, clock.rated);
      later = rated_mhz_of(after, clock.rated);
    }
    if (!earlier || !later || std::abs(ratio(Total{*later} - *earlier, *earlier)) <= tolerance)
      continue;
    caveats.push_back(
        {"clocks_differ",
         formatted("The {} {} clock was {} MHz in OLD and {} MHz in NEW.",
                   measured ? "mean" : "highest", clock.name, grouped(*earlier), grouped(*later))});
  }
}

}  // namespace

std::vector<Caveat> caveats_of(const Profile& before, const Profile& after,
                               const Comparison& comparison) {
  std::vector<Caveat> caveats;
  if (std::ranges::none_of(comparison.changes, [](const Change& change) {
        return change.before.count > 0 && change.after.count > 0;
      })) {
    caveats.push_back({"unrelated", "The runs have no work in common. Are they of one program?"});
  }
  if (const std::optional<double> length = comparison.length.doubted_ratio) {
    caveats.push_back(
        {"length_unclear",
         formatted("OLD is not scaled: most launches say that NEW is {:.4g} times as long a run, "
                   "but they hold little of the time. Mark the steps with an NVTX range.",
                   *length)});
  }
  for (const auto& [code, what, of] : compared_settings) {
    const std::string earlier = of(before);
    const std::string later = of(after);
    if (earlier.empty() || later.empty() || earlier == later) continue;
    caveats.push_back(
        {code, formatted("The {} differ: {} in OLD, and {} in NEW.", what, earlier, later)});
  }
  add_clocks(caveats, before, after);
  for (const auto& [code, text, in] : blemishes) {
    const bool earlier = in(before);
    const bool later = in(after);
    if (!earlier && !later) continue;
    const std::string_view one = earlier ? "OLD" : "NEW";
    caveats.push_back({code, formatted("In {}, {}", earlier && later ? "both runs" : one, text)});
  }
  return caveats;
}

}  // namespace gpuprofile::tool
