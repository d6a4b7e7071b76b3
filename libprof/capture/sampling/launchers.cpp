#include "capture/sampling/launchers.h"

#include "cupti/sampling/queries.h"

namespace gpuprofile::capture {
namespace {

int64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

}  // namespace

[[gnu::noinline]] Launchers::Found Launchers::find(
    const Key& key, const std::function<std::optional<Work>(const Place&)>& describe) {
  Lock lock(mutex_);
  const auto [found, is_new_key] = entries_.try_emplace(key);
  Entry& entry = found->second;
  if (is_new_key) entry.key = key;
  bool is_first = false;
  if (entry.launcher == nullptr) {
    lock.unlock();
    const Place* place = place_of_(key.context);
    const std::optional<Work> work = place != nullptr ? describe(*place) : std::nullopt;
    if (!work) return {};
    is_first = work->kernel != nullptr && work->kernel->launches++ == 0;
    lock.lock();
    bool is_new = false;
    entry.place = place;
    entry.launcher = &intern({{*work}, key.size_class, place->device, Form::single}, is_new);
    valid_.push_back(&entry);
  }
  const size_t slot = slot_of(key);
  recent_[slot + 1] = recent_[slot].exchange(&entry);
  return {entry.launcher, entry.place, is_first};
}

Launcher& Launchers::intern(const Identity& identity, bool& is_new) {
  const auto [found, added] = launchers_.try_emplace(identity);
  Launcher& launcher = found->second;
  is_new = added;
  if (!is_new) return launcher;
  const auto& [work, size_class, device, form] = identity;
  launcher.number = launchers_.size() - 1;
  launcher.device = device;
  launcher.is_graph = form != Form::single;
  launcher.involves_host = !launcher.is_graph && work.front().kind == OperationKind::copy &&
                           std::string_view(work.front().name).find('H') != std::string_view::npos;
  launcher.work = work;
  if (form == Form::graph_by_node) {
    launcher.sample_cost_ns += std::ssize(work) * cost_ns::timed_node;
    launcher.spare_brackets = 1;
  }
  return launcher;
}

[[gnu::hot]] Launchers::Found Launchers::of_kernel(const cupti::LaunchRequest& launch,
                                                   cupti::Context context) {
  const Key key{launch.function, class_of(volume(launch.grid), launch.block, launch.smem_dynamic),
                context};
  if (const Found found = find_recent(key); found.launcher != nullptr) return found;
  return find(key, [&](const Place& place) {
    std::optional<Work> work = work_of({nullptr, OperationKind::kernel, launch}, place);
    if (work) work->size = 0;
    return work;
  });
}

Launchers::Found Launchers::of_transfer(const cupti::Transfer& transfer, cupti::Context context) {
  const Key key{transfer.c_name(), class_of(transfer.bytes), context};
  if (const Found found = find_recent(key); found.launcher != nullptr) return found;
  const bool sets = transfer.name == cupti::memset_name;
  return find(key, [&](const Place& /*place*/) {
    return Work{sets ? OperationKind::memset : OperationKind::copy, transfer.c_name()};
  });
}

std::optional<Work> Launchers::work_of(const cupti::NodeWork& node, const Place& place) {
  if (node.kind != OperationKind::kernel)
    return Work{.kind = node.kind, .name = node.transfer.c_name(), .size = node.transfer.bytes};

  const cupti::LaunchRequest& launch = node.launch;
  Lock lock(mutex_);
  auto known = code_.find({launch.function, &place});
  if (known == code_.end()) {
    lock.unlock();
    const cupti::KernelCode code = cupti::code_of(launch.function, place.device);
    if (code.mangled == nullptr) return {};
    const KnownKernel& kernel = kernels_.find(code.mangled);
    Work work{OperationKind::kernel, kernel.mangled.c_str(), &kernel};
    lock.lock();
    if (kernel.has_plain_name) {
      const void* first =
          first_functions_.try_emplace({&kernel, &place}, launch.function).first->second;
      work.build = {{}, code.regs, code.smem_static, 0, first != launch.function};
    }
    known = code_.try_emplace({launch.function, &place}, work).first;
  }
  Work work = known->second;
  work.size = volume(launch.grid);
  if (work.build) {
    work.build->block = launch.block;
    work.build->smem_dynamic = static_cast<int32_t>(launch.smem_dynamic);
  }
  return work;
}

Launcher& Launchers::of_graph(std::vector<Work> work, bool by_node, const void* handle,
                              const Place& place, bool& is_new) {
  // A program may make new graphs for ever. Past this, they are all taken for one.
  constexpr size_t max_graph_nodes = 1U << 18U;
  const uint64_t mark = work.empty() ? std::bit_cast<uint64_t>(handle) : 0;
  const size_t nodes = work.size() + 1;
  const Identity identity{std::move(work), mark, place.device,
                          by_node ? Form::graph_by_node : Form::whole_graph};
  const Lock lock(mutex_);
  if (graph_nodes_ > max_graph_nodes && !launchers_.contains(identity))
    return intern({{}, 0, place.device, Form::whole_graph}, is_new);
  Launcher& launcher = intern(identity, is_new);
  if (is_new) graph_nodes_ += nodes;
  return launcher;
}

void Launchers::forget_handles() {
  const Lock lock(mutex_);
  for (Entry* entry : std::exchange(valid_, {})) entry->launcher = nullptr;
  code_.clear();
}

}  // namespace gpuprofile::capture
