// Starting the driver, and what it says about its devices.
#include <dlfcn.h>
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "fake_cuda/driver/controls.h"
#include "fake_cuda/driver/devices.h"
#include "fake_cuda/driver/tracing.h"

using namespace fake_cuda;

namespace {

std::atomic<bool> ready = false;
std::atomic<bool> forked = false;

/// An H100's. Whatever is not listed is 0.
constexpr auto attributes = std::to_array<std::pair<CUdevice_attribute, int>>({
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
    {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, max_threads_per_block},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 232448},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 233472},
    {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024},
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000},
    {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000},
    {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
    {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20},
    {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 1},
});

#define NAMED(error) {error, #error}
constexpr auto error_names = std::to_array<std::pair<CUresult, const char*>>({
    NAMED(CUDA_SUCCESS),
    NAMED(CUDA_ERROR_INVALID_VALUE),
    NAMED(CUDA_ERROR_OUT_OF_MEMORY),
    NAMED(CUDA_ERROR_NOT_INITIALIZED),
    NAMED(CUDA_ERROR_NO_DEVICE),
    NAMED(CUDA_ERROR_INVALID_DEVICE),
    NAMED(CUDA_ERROR_INVALID_CONTEXT),
    NAMED(CUDA_ERROR_NOT_FOUND),
    NAMED(CUDA_ERROR_NOT_READY),
    NAMED(CUDA_ERROR_ILLEGAL_ADDRESS),
    NAMED(CUDA_ERROR_ILLEGAL_STATE),
    NAMED(CUDA_ERROR_CONTEXT_IS_DESTROYED),
    NAMED(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED),
    NAMED(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED),
    NAMED(CUDA_ERROR_UNKNOWN),
});

/// As with the real driver, a library that cannot be loaded is passed over in silence.
void inject() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  void* library = path && *path ? dlopen(path, RTLD_NOW) : nullptr;
  void* entry = library ? dlsym(library, "InitializeInjection") : nullptr;
  if (entry) reinterpret_cast<int (*)()>(entry)();
}

template <class Body>
CUresult about_device(CUdevice device, const Call& call, const Body& body) {
  return traced(call.without_context(), [&] {
    if (!device_exists(device)) return CUDA_ERROR_INVALID_DEVICE;
    body();
    return CUDA_SUCCESS;
  });
}

}  // namespace

namespace fake_cuda {

bool initialized() { return ready && !forked; }
bool forked_after_init() { return forked; }

int device_count() {
  static const auto count = static_cast<int>(setting("FAKE_CUDA_DEVICES", 1));
  return count;
}

}  // namespace fake_cuda

CUresult cuInit(unsigned /*flags*/) {
  FAKE_CUDA_MAY_FAIL(CUresult);
  if (forked) return CUDA_ERROR_NOT_INITIALIZED;
  static std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    inject();
    ready = device_count() > 0;
  });
  return ready ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  FAKE_CUDA_MAY_FAIL(CUresult);
  *version = static_cast<int>(setting("FAKE_CUDA_DRIVER_VERSION", CUDA_VERSION));
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** text) {
  FAKE_CUDA_MAY_FAIL(CUresult);
  *text = nullptr;
  for (const auto& [code, name] : error_names) {
    if (code == error) *text = name;
  }
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  return traced(CALL(cuDeviceGetCount, count).without_context(), [&] { *count = device_count(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return about_device(ordinal, CALL(cuDeviceGet, device, ordinal), [&] { *device = ordinal; });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  const char* instance = setting("FAKE_CUDA_MIG", 0) != 0 ? " MIG 1g.10gb" : "";
  return about_device(device, CALL(cuDeviceGetName, name, size, device),
                      [&] { std::snprintf(name, size, "Simulated GPU%s", instance); });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return about_device(device, CALL(cuDeviceGetUuid_v2, uuid, device), [&] {
    std::memset(uuid, 0xf0 + device, sizeof *uuid);
    const auto serial = static_cast<uint32_t>(setting("FAKE_CUDA_SERIAL", 0));
    std::memcpy(std::end(uuid->bytes) - sizeof serial, &serial, sizeof serial);
  });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return about_device(device, CALL(cuDeviceTotalMem_v2, bytes, device),
                      [&] { *bytes = memory_bytes; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return about_device(device, CALL(cuDeviceGetAttribute, value, attribute, device), [&] {
    const bool asks_for_watchdog = attribute == CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT;
    *value = asks_for_watchdog ? static_cast<int>(setting("FAKE_CUDA_WATCHDOG", 0)) : 0;
    for (const auto& [known, known_value] : attributes) {
      if (known == attribute) *value = known_value;
    }
  });
}
