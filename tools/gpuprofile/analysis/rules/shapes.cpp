// Kernels that leave part of the GPU unused while they run.
#include <set>

#include "analysis/rules/locating.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "analysis/timeline/crowding.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {
namespace {

using LaunchShape = LaunchShapes::Shape;

/// One finding for each kernel that loses enough. `loss` gives the share of a shape's time that is
/// at stake, and `describe` what to say of the shape that loses most.
std::vector<Finding> each_kernel(const Profile& profile, auto&& loss, auto&& describe) {
  struct Lost {
    Total ns = 0;
    Total all_ns = 0;
    Total worst_ns = 0;
    LaunchShape worst;
  };
  const auto& launches = profile.get<LaunchShapes>();
  std::set<NameId> vendors;
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    if (is_vendors(kernel.base_name, kernel.signature))
      vendors.insert(profile.names().id_of(kernel.base_name, kernel.symbol));
  }
  std::map<NameId, Lost> kernels;
  for (const auto& [shape, times] : launches.shapes()) {
    const Name& name = profile.names()[shape.kernel];
    // Collectives leave the SMs to other work on purpose.
    if (name.role != Role::compute || vendors.contains(name.id)) continue;
    const Total ns = part_of(times.total_ns(), loss(shape));
    Lost& lost = kernels[shape.kernel];
    lost.ns += ns;
    lost.all_ns += ns > 0 ? times.total_ns() : 0;
    if (ns > lost.worst_ns) lost = {lost.ns, lost.all_ns, ns, shape};
  }
  std::vector<Finding> found;
  for (const auto& [id, lost] : kernels) {
    const Total ns = lost.ns > 0 ? as_busy_time(profile, lost.ns) : 0;
    if (!matters(profile, ns)) continue;
    const std::string name = profile.get<KernelTotals>().name_of(profile.names()[id]);
    found.push_back(located(
        profile,
        {.text = formatted("{} {} That would save about {} of its {}.", name, describe(lost.worst),
                           percent_text(ratio(ns, lost.all_ns)), time_text(lost.all_ns)),
         .at_stake_ns = ns,
         .kernel = name},
        "It is launched in that shape at", launches.shapes().at(lost.worst)));
  }
  return found;
}

std::vector<Finding> each_held_by(const Profile& profile, OccupancyLimit limit, auto&& describe) {
  const auto loss = [&](const LaunchShape& shape) {
    // Room for more blocks helps only if more are waiting, and by how much no log can tell.
    const bool crowded = shape.blocks > profile.get<LaunchShapes>().wave_of(shape);
    return shape.limit == limit && crowded ? 0.25 : 0;
  };
  return each_kernel(profile, loss, describe);
}

std::string occupancy_text(const LaunchShape& shape) {
  return percent_text(ratio(shape.occupancy_permille, 1000));
}

}  // namespace

std::vector<Finding> small_grid(const Profile& profile) {
  const auto& launches = profile.get<LaunchShapes>();
  std::map<NameId, Total> small_ns;
  for (const auto& [shape, times] : launches.shapes()) {
    if (is_small_grid(shape.blocks, launches.sms_for(shape)))
      small_ns[shape.kernel] += times.total_ns();
  }
  const auto loss = [&](const LaunchShape& shape) {
    const int64_t sms = launches.sms_for(shape);
    if (!is_small_grid(shape.blocks, sms)) return 0.0;
    const double crowded =
        ratio(profile.get<Timeline>().crowded_ns(shape.kernel), small_ns[shape.kernel]);
    return (1 - ratio(shape.blocks, sms)) * std::max(1 - crowded, 0.0);
  };
  return each_kernel(profile, loss, [&](const LaunchShape& shape) {
    const int64_t sms = launches.sms_for(shape);
    return formatted(
        "runs {} {} of {} SMs, so {} of them get no work. Split the work into "
        "more blocks, or give each launch more of it.",
        counted(shape.blocks, "block"), shape.sms != 0 ? "in a green context" : "on a GPU", sms,
        sms - shape.blocks);
  });
}

std::vector<Finding> partial_wave(const Profile& profile) {
  const auto& launches = profile.get<LaunchShapes>();
  if (!launches.sms() || !launches.devices_are_alike()) return {};
  const auto loss = [&](const LaunchShape& shape) {
    const int64_t wave = launches.wave_of(shape);
    if (wave == 0 || shape.blocks <= wave) return 0.0;
    const int64_t waves = (shape.blocks + wave - 1) / wave;
    const double last = ratio(shape.blocks - ((waves - 1) * wave), wave);
    return waves <= LaunchShapes::max_waves && last <= 0.25
               ? (1 - last) / static_cast<double>(waves)
               : 0;
  };
  return each_kernel(profile, loss, [&](const LaunchShape& shape) {
    const int64_t wave = launches.wave_of(shape);
    return formatted(
        "runs {} blocks{} where {} fit at once, so its last wave has only {}. Size the "
        "grid to a multiple of {}, with a loop over the rest.",
        grouped(shape.blocks),
        shape.max_clusters != 0 ? formatted(" in clusters of {}", shape.cluster_blocks) : "",
        grouped(wave), grouped(shape.blocks % wave), grouped(wave));
  });
}

std::vector<Finding> register_limited(const Profile& profile) {
  return each_held_by(profile, OccupancyLimit::registers, [](const LaunchShape& shape) {
    return formatted(
        "takes {} registers a thread, which holds its occupancy to {}. If it waits on "
        "memory, try fewer, with __launch_bounds__.",
        shape.taken, occupancy_text(shape));
  });
}

std::vector<Finding> smem_limited(const Profile& profile) {
  return each_held_by(profile, OccupancyLimit::shared_memory, [](const LaunchShape& shape) {
    return formatted(
        "takes {} of shared memory a block, which holds its occupancy to {}. Try a "
        "smaller tile, or more threads for each.",
        bytes_text(shape.taken), occupancy_text(shape));
  });
}

}  // namespace gpuprofile::tool::rules
