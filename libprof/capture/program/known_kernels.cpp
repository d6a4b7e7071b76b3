#include "capture/program/known_kernels.h"

#include <array>
#include <cstring>

#include "names/roles.h"

namespace gpuprofile::capture {

[[gnu::noinline]] const KnownKernel& KnownKernels::find(std::string_view mangled) {
  Lock lock(mutex_);
  if (const auto known = by_mangled_.find(mangled); known != by_mangled_.end())
    return *known->second;
  lock.unlock();

  auto kernel = std::make_unique<KnownKernel>();
  static_cast<KernelName&>(*kernel) = name_kernel(mangled);
  kernel->traced = filter_.accepts(kernel->name, kernel->signature);
  kernel->communicates = role_of(kernel->mangled) != Role::compute;
  kernel->has_plain_name = kernel->name == kernel->mangled;
  const std::string_view key = kernel->mangled;
  lock.lock();
  return *by_mangled_.try_emplace(key, std::move(kernel)).first->second;
}

[[gnu::hot]] const KnownKernel& KnownKernels::find_launched(const char* mangled) {
  constexpr unsigned slot_bits = 9;
  static constinit thread_local std::array<const KnownKernel*, 1U << slot_bits> recent{};
  static constinit thread_local uint64_t recent_serial = 0;
  if (recent_serial != serial_) [[unlikely]] {
    recent = {};
    recent_serial = serial_;
  }
  constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const KnownKernel*& slot =
      recent[reinterpret_cast<uintptr_t>(mangled) * golden_ratio >> (64 - slot_bits)];
  // The address only picks the slot: after a module is reloaded it may hold another name.
  if (slot == nullptr || std::strcmp(slot->mangled.c_str(), mangled) != 0) slot = &find(mangled);
  return *slot;
}

}  // namespace gpuprofile::capture
