#include "report/sections/launch_lines.h"

#include "report/sections/times.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

std::vector<LaunchSite> known_lines(const Profile& profile, const KernelSummary& kernel) {
  std::vector<LaunchSite> sites = profile.get<LaunchSites>().sites_of(kernel.symbol);
  std::erase_if(sites, [](const LaunchSite& site) { return site.why != NoLine::none; });
  return sites;
}

}  // namespace

void add_launch_lines(Row& row, const Profile& profile, const KernelSummary& kernel) {
  constexpr size_t most = 3;
  const std::vector<LaunchSite> sites = known_lines(profile, kernel);
  for (const LaunchSite& site : std::span(sites).first(std::min(sites.size(), most))) {
    add_remark(
        row, formatted("launched at {}:{}{}", site.file, site.line,
                       sites.size() > 1 ? formatted(" ({})", counted(site.stacks, "stack")) : ""));
  }
  if (sites.size() > most) add_remark(row, "and at " + counted(sites.size() - most, "other line"));
}

void write_launch_lines(JsonWriter& out, const Profile& profile, const KernelSummary& kernel) {
  out.key("launched_at").objects(known_lines(profile, kernel), [&](const LaunchSite& site) {
    out.field("file", site.file);
    out.field("line", int64_t{site.line});
    out.field("stacks", site.stacks);
  });
}

}  // namespace gpuprofile::tool
