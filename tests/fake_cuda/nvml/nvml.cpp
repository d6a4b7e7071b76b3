// The part of NVML that reads a GPU's health. Its header is not in every toolkit.
#include <cstdint>
#include <cstdio>
#include <string>

#include "fake_cuda/driver/controls.h"
#include "fake_cuda/driver/devices.h"
#include "fake_cuda/driver/gpu.h"

using namespace fake_cuda;

namespace {

constexpr int invalid_argument = 2;
constexpr int not_found = 6;
constexpr int sm_clock = 1;
constexpr unsigned power_mw = 300'000;

// Their addresses are the handles.
char whole_gpu = 0;
char mig_instance = 0;

struct Memory {
  uint64_t total_bytes;
  uint64_t free_bytes;
  uint64_t used_bytes;
};

uint64_t throttle_reasons() { return static_cast<uint64_t>(setting("FAKE_CUDA_THROTTLE", 0)); }

/// The two lowest bits say that the GPU is idle, or that an administrator chose its clocks.
bool is_held_back() { return throttle_reasons() > 3; }

template <class Value>
int answer(const char* function, Value* place, std::type_identity_t<Value> value) {
  const int error = note_call(function);
  if (error == 0) *place = value;
  return error;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return note_call(__func__); }

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  FAKE_CUDA_MAY_FAIL(int);
  std::snprintf(text, size, "999.0");
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  const bool is_instance = setting("FAKE_CUDA_MIG", 0) != 0;
  if (!std::string(uuid).starts_with(is_instance ? "MIG-" : "GPU-")) return not_found;
  // The first byte of a simulated device's UUID is 0xf0 plus its number.
  const bool exists = device_exists(std::stoi(std::string(uuid).substr(4, 2), nullptr, 16) - 0xf0);
  return exists ? answer(__func__, device, is_instance ? &mig_instance : &whole_gpu) : not_found;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void* instance, void** device) {
  return instance == &mig_instance ? answer(__func__, device, &whole_gpu) : invalid_argument;
}

int nvmlDeviceGetClockInfo(void* device, int clock, unsigned* mhz) {
  if (device == &mig_instance) return invalid_argument;
  if (clock != sm_clock) return answer(__func__, mhz, 2619);
  return answer(__func__, mhz, is_held_back() ? 990 : 1980);
}

int nvmlDeviceGetTemperature(void* /*device*/, int /*sensor*/, unsigned* celsius) {
  return answer(__func__, celsius, 50);
}

int nvmlDeviceGetPowerUsage(void* /*device*/, unsigned* milliwatts) {
  return answer(__func__, milliwatts, power_mw);
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*device*/, uint64_t* millijoules) {
  return answer(__func__, millijoules, now_ns() / 1'000'000 * (power_mw / 1000));
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, uint64_t* reasons) {
  return answer(__func__, reasons, throttle_reasons());
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, Memory* memory) {
  constexpr uint64_t used_bytes = uint64_t{1} << 30;
  return answer(__func__, memory, {memory_bytes, memory_bytes - used_bytes, used_bytes});
}

}  // extern "C"
