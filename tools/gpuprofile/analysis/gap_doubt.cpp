#include "analysis/gap_doubt.h"

#include <algorithm>

#include "analysis/logged_settings.h"

namespace gpuprofile::tool {
namespace {

bool left_work_out(const ProcessSummary& each) {
  const auto narrows = [&](std::string_view key) {
    const std::string_view glob = logged_setting(each.process, key).value_or("");
    return !glob.empty() && glob != "*";
  };
  return narrows("trace.kernels") || narrows("trace.range") ||
         logged_switch(each.process, "trace.copies") == false;
}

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

}  // namespace gpuprofile::tool
