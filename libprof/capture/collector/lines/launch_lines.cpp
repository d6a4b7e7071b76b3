#include "capture/collector/lines/launch_lines.h"

#include <algorithm>

namespace gpuprofile::capture {
namespace {

using Kind = cupti::Activity::Kind;

}  // namespace

void LaunchLines::write(const cupti::Gpu& gpu) {
  limits_.push_back(gpu.limits);
  log_.write(gpu.description);
}

void LaunchLines::write(const Launch& launch, const Counts& counts) {
  switch (launch.activity.kind) {
    case Kind::kernel:
      return write_kernel(launch, counts);
    case Kind::copy:
      return write_copy(launch);
    case Kind::memset:
      return log_.write(Memset{operation(launch), launch.activity.bytes});
    case Kind::graph:
      return log_.write(Graph{operation(launch)});
    case Kind::migration:
      return write_migration(launch.activity);
    case Kind::none:
      return;
  }
}

void LaunchLines::write_kernel(const Launch& launch, const Counts& counts) {
  const cupti::Activity& activity = launch.activity;
  Record record{Kernel{operation(launch), symbol_of(activity)}};
  auto& kernel = std::get<Kernel>(record);
  kernel.grid = widen(activity.grid);
  kernel.block = widen(activity.block);
  kernel.early_ns = unless_zero(activity.early_ns);
  if (activity.cluster[0] != 0) {
    kernel.cluster = widen(activity.cluster);
    kernel.max_clusters = unless_zero(activity.max_clusters);
  }
  if (const auto green = sms_.find(activity.context); green != sms_.end())
    kernel.sms = green->second;
  kernel.variant = is_variant(launch);
  kernel.regs = activity.regs;
  kernel.smem_static = activity.smem_static;
  kernel.smem_dynamic = activity.smem_dynamic;
  kernel.local_bytes = unless_zero(activity.local_bytes);
  kernel.cache_requested = unless_zero(activity.cache_requested);
  kernel.cache_executed = unless_zero(activity.cache_executed);
  kernel.carveout = activity.carveout;
  if (const auto& occupancy = occupancy_of(activity)) {
    kernel.occupancy = occupancy->share;
    kernel.blocks_per_sm = occupancy->blocks_per_sm;
    kernel.occupancy_limit = occupancy->limit;
  }
  kernel.counters = counts.counters;
  kernel.weights = counts.weights;
  kernel.disturbed = counts.disturbed;
  kernel.uncounted = counts.uncounted;
  log_.write(record);
  write_collectives(launch, kernel);
}

void LaunchLines::write_collectives(const Launch& launch, const Operation& line) {
  if (launch.origin && launch.origin->collectives)
    collectives.write(*launch.origin->collectives, line, launch.origin->replay);
}

void LaunchLines::write_copy(const Launch& launch) {
  const cupti::Activity& activity = launch.activity;
  Copy copy{operation(launch), activity.bytes, activity.from, activity.to};
  if (activity.peers) {
    copy.from_device = activity.peers->front();
    copy.to_device = activity.peers->back();
  }
  copy.async = activity.async;
  log_.write(copy);
}

void LaunchLines::write_migration(const cupti::Activity& activity) {
  Migration migration{.kind = activity.migration, .start_ns = since_epoch(activity.start_ns)};
  if (activity.migration != MigrationKind::cpu_fault) {
    migration.gpu_ns = activity.gpu_ns();
    migration.device = activity.device;
  }
  (is_fault(activity.migration) ? migration.faults : migration.bytes) = activity.bytes;
  log_.write(migration);
}

void LaunchLines::write_recent(const Launch& launch) {
  log_.write(Recent{operation(launch), symbol_of(launch.activity)});
}

void LaunchLines::write_unfinished(const Launch& launch, UnfinishedReason reason, bool untraced) {
  if (launch.origin) stacks.write_vital(launch.origin->stack);
  Unfinished unfinished{operation(launch), symbol_of(launch.activity), reason, untraced};
  unfinished.start_ns = unfinished.gpu_ns = std::nullopt;
  log_.write(unfinished);
  write_collectives(launch, unfinished);
  ++unfinished_;
}

bool LaunchLines::is_variant(const Launch& launch) {
  if (!launch.origin || launch.origin->kernel == nullptr) return false;
  Seen& kernel = seen(launch.activity);
  if (!kernel.known.has_plain_name) return false;
  const void* function = launch.origin->handle;
  return kernel.first_function.try_emplace(launch.activity.context, function).first->second !=
         function;
}

std::string_view LaunchLines::name_of(const cupti::Activity& activity) {
  return activity.kind == Kind::kernel ? known(activity).name : activity.name;
}

std::string_view LaunchLines::symbol_of(const cupti::Activity& activity) {
  if (activity.kind != Kind::kernel) return {};
  Seen& kernel = seen(activity);
  if (kernel.symbol.empty()) kernel.symbol = symbol_of(kernel.known);
  return kernel.symbol;
}

std::string_view LaunchLines::symbol_of(const KnownKernel& kernel) {
  if (symbols_written_.insert(&kernel).second) log_.write(static_cast<const Symbol&>(kernel));
  return kernel.symbol;
}

int64_t LaunchLines::id_of(uint32_t correlation) {
  const int64_t last = last_id_.value_or(correlation);
  const int64_t id = last + static_cast<int32_t>(correlation - static_cast<uint32_t>(last));
  last_id_ = id;
  highest_id_ = std::max(highest_id_, id_offset_ + id);
  return id_offset_ + id;
}

void LaunchLines::restart_ids() {
  id_offset_ = highest_id_;
  last_id_.reset();
}

LaunchLines::Seen& LaunchLines::seen(const cupti::Activity& kernel) {
  const auto found = seen_.find(kernel.name.data());
  if (found != seen_.end()) return found->second;
  return seen_.emplace(kernel.name.data(), Seen{kernels_.find(kernel.name)}).first->second;
}

Operation LaunchLines::operation(const Launch& launch) {
  const cupti::Activity& activity = launch.activity;
  Operation operation{.name = name_of(activity),
                      .id = id_of(activity.correlation),
                      .gpu_ns = activity.gpu_ns(),
                      .graph = unless_zero(activity.graph)};
  // Only a record tells these, and a launch that was not traced has none.
  if (!launch.origin || launch.origin->recorded) {
    operation.device = activity.device;
    operation.context = activity.context;
    operation.stream = activity.stream;
  }
  if (activity.timed()) operation.start_ns = since_epoch(activity.start_ns);
  // The upper half of a node's id repeats its graph's.
  if (activity.graph != 0 && activity.kind != Kind::graph)
    operation.node = static_cast<uint32_t>(activity.node);
  if (const auto& origin = launch.origin) {
    operation.launch_ns = since_epoch(origin->enter_ns);
    if (origin->leave_ns != 0) operation.cpu_ns = origin->leave_ns - origin->enter_ns;
    operation.thread = origin->thread;
    operation.stack = stacks.write(origin->stack);
    if (origin->ranges) operation.ranges = origin->ranges->names;
  }
  return operation;
}

const std::optional<cupti::Occupancy>& LaunchLines::occupancy_of(const cupti::Activity& kernel) {
  const std::pair now{kernel.device,
                      cupti::BlockNeeds{kernel.block[0] * kernel.block[1] * kernel.block[2],
                                        kernel.regs, kernel.smem_static, kernel.smem_dynamic,
                                        kernel.cache_requested, kernel.carveout}};
  Seen& last = seen(kernel);
  if (now != last.device_and_needs && kernel.device < limits_.size()) {
    last.device_and_needs = now;
    last.occupancy = cupti::occupancy_of(limits_[kernel.device], now.second);
  }
  return last.occupancy;
}

}  // namespace gpuprofile::capture
