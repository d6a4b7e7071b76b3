#include "analysis/launch_shapes.h"

#include <algorithm>
#include <cmath>

#include "model/durations.h"

namespace gpuprofile::tool {
namespace {

constexpr int64_t most_sms = 1024;
constexpr int64_t most_blocks_per_sm = 64;
constexpr int64_t countless_blocks = LaunchShapes::max_waves * most_sms * most_blocks_per_sm;

int64_t capped_blocks(const Extent& grid) {
  int64_t blocks = 1;
  for (const int64_t side : grid) blocks *= std::clamp<int64_t>(side, 1, countless_blocks);
  return blocks;
}

void add_limit(LaunchShapes::Shape& shape, const Kernel& kernel) {
  if (!(kernel.occupancy > 0 && kernel.occupancy <= LaunchShapes::low_occupancy)) return;
  if (kernel.occupancy_limit == OccupancyLimit::registers) {
    shape.taken = kernel.regs.value_or(0);
  } else if (kernel.occupancy_limit == OccupancyLimit::shared_memory) {
    shape.taken =
        saturated(Total{kernel.smem_static.value_or(0)} + kernel.smem_dynamic.value_or(0));
  } else {
    return;
  }
  shape.limit = kernel.occupancy_limit;
  shape.occupancy_permille = std::lround(*kernel.occupancy * 1000);
}

}  // namespace

void LaunchShapes::add(const Ids& ids, const Kernel& kernel) {
  if (kernel.gpu_ns < shortest_ns || !kernel.grid || kernel.disturbed) return;
  Shape shape{.blocks = capped_blocks(*kernel.grid),
              .blocks_per_sm =
                  std::clamp<int64_t>(kernel.blocks_per_sm.value_or(0), 0, most_blocks_per_sm)};
  shape.sms = std::clamp<int64_t>(kernel.sms.value_or(0), 0, most_sms);
  if (kernel.cluster && kernel.max_clusters > 0 && capped_blocks(*kernel.cluster) > 1) {
    shape.cluster_blocks = std::min(capped_blocks(*kernel.cluster), most_sms);
    shape.max_clusters = std::min(*kernel.max_clusters, countless_blocks);
  }
  add_limit(shape, kernel);
  if (shape.blocks > max_waves * most_sms * std::max<int64_t>(shape.blocks_per_sm, 1)) {
    if (shape.limit == OccupancyLimit::none) return;
    shape.blocks = countless_blocks;
  }
  shape.kernel = ids.name->id;
  shapes_[shape].add(instance_of(ids.process, kernel), *kernel.gpu_ns, ids.origin);
  keep_within_limit();
}

void LaunchShapes::merge(const LaunchShapes& other) {
  for (const auto& [shape, times] : other.shapes_) {
    shapes_[shape].merge(times);
    keep_within_limit();
  }
}

void LaunchShapes::keep_within_limit() {
  // Dropping the last in sorted order keeps the same ones whatever the order of the lines.
  if (shapes_.size() > max_shapes) shapes_.erase(std::prev(shapes_.end()));
}

void LaunchShapes::add(ProcessId /*process*/, const Device& device) {
  if (device.sms < 1 || device.sms > most_sms) return;
  fewest_sms_ = std::min(fewest_sms_.value_or(*device.sms), *device.sms);
  most_sms_ = std::max(most_sms_, device.sms);
}

}  // namespace gpuprofile::tool
