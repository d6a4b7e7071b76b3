// What tracing itself added to the program's time.
#pragma once

#include <algorithm>
#include <string_view>

#include "analysis/study.h"
#include "model/other_profilers.h"

namespace gpuprofile::tool {

/// Only the time for which it left the GPU idle. It is an estimate.
struct OwnCost {
  Total ns = 0;
  /// Of the steady loop, or of the whole run if there is none.
  double share = 0;
  /// Empty if there is no loop.
  std::optional<Total> step_ns;
  /// Empty where a full trace was asked for by name, as `gpuprofile.profile()` does.
  std::string_view cheaper_setting;

  bool is_worth_stating() const { return share > 0.02; }
};

inline OwnCost own_cost_of(const Study& study) {
  const Profile& lead = study.lead();
  const IdleTime& idle = lead.get<Timeline>().idle();
  const bool is_of_nodes =
      2 * idle.totals()[Cause::tracing] > idle.own_ns() && lead.get<GraphTotals>().total_ns() == 0;
  OwnCost cost{.ns = idle.own_ns(),
               .share = ratio(idle.own_ns(), lead.get<BusyTime>().total().span_ns),
               .cheaper_setting =
                   is_of_nodes ? "GPU_PROFILE_TRACE_GRAPHS=whole" : "GPU_PROFILE_TRACE_SAMPLE=3%"};
  const auto insists = [](const ProcessSummary& each) {
    return std::ranges::any_of(each.process.settings, [](const auto& setting) {
      return setting.first == "trace.sample" && setting.second == "100%";
    });
  };
  if (study.whole.processes().any(insists)) cost.cheaper_setting = "";
  if (!profiler_of(lead.processes()).empty())
    cost.cheaper_setting = "gpuprofile run, with GPU_PROFILE_TRACE_GRAPHS=whole";
  Total steps = 0;
  for (const ProcessSummary& each : study.whole.processes().all()) {
    const Steps* own = study.whole.get<Timeline>().steps_of(each.id);
    if (own != nullptr && own->phases) steps += own->steady_count();
  }
  if (steps > 0 && study.loop() != nullptr) cost.step_ns = cost.ns / steps;
  return cost;
}

}  // namespace gpuprofile::tool
