#include "cupti/nvml.h"

#include <array>
#include <utility>

#include "cupti/messages.h"

namespace gpuprofile::cupti {
namespace {

constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int gpu_sensor = 0;

/// NVML's other reasons, such as being idle or set so by an administrator, are not throttling.
constexpr auto throttle_reasons = std::to_array<std::pair<uint64_t, const char*>>({
    {0x04, "power"},
    {0x20 | 0x40, "thermal"},
    {0x08 | 0x80, "hardware"},
});

template <class Value>
OptionalInt ask(const auto& query, auto... arguments) {
  Value value{};
  return query(arguments..., &value).ok() ? OptionalInt(value) : std::nullopt;
}

}  // namespace

Nvml::Nvml() : handle_(dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Failure(messages::no_nvml({"libnvidia-ml.so.1 is not found"}));
  const Status status = EntryPoint<int()>(handle_, "nvmlInit_v2")();
  if (!status.ok()) throw Failure(messages::no_nvml({status.text()}));
}

std::optional<Health> Nvml::read(const std::string& uuid, bool only_throttle) const {
  void* instance = nullptr;
  if (!find_(uuid.c_str(), &instance).ok()) return {};
  // A MIG instance has memory of its own, but only the GPU that it is a part of has sensors.
  void* device = instance;
  if (void* whole = nullptr; uuid.starts_with("MIG-") && whole_gpu_(instance, &whole).ok())
    device = whole;
  Health health;
  if (!only_throttle) {
    health = {.sm_mhz = ask<unsigned>(clock_, device, sm_clock),
              .memory_mhz = ask<unsigned>(clock_, device, memory_clock),
              .power_mw = ask<unsigned>(power_, device),
              .temperature_c = ask<unsigned>(temperature_, device, gpu_sensor),
              .energy_mj = ask<uint64_t>(energy_, device)};
    if (Memory memory{}; memory_(instance, &memory).ok())
      health.memory_used_bytes = memory.used_bytes;
  }
  const OptionalInt reasons = ask<uint64_t>(throttle_, device);
  health.throttle_unknown = !reasons;
  for (const auto& [bits, name] : throttle_reasons) {
    if ((static_cast<uint64_t>(reasons.value_or(0)) & bits) != 0)
      health.throttle.emplace_back(name);
  }
  return health;
}

}  // namespace gpuprofile::cupti
