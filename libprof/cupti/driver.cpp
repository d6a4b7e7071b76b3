#include "cupti/driver.h"

#include <cuda.h>

#include <array>

#include "base/hex.h"
#include "cupti/messages.h"

namespace gpuprofile::cupti {
namespace {

/// As nvidia-smi prints it and NVML looks it up. A MIG instance has a name such as
/// "NVIDIA A100-SXM4-40GB MIG 1g.5gb".
std::string uuid_text(const CUuuid& uuid, const std::string& device_name) {
  std::string text =
      hex_text({reinterpret_cast<const unsigned char*>(uuid.bytes), sizeof uuid.bytes});
  for (const size_t place : {20, 16, 12, 8}) text.insert(place, "-");
  return (device_name.find(" MIG ") == std::string::npos ? "GPU-" : "MIG-") + text;
}

}  // namespace

struct Driver::Api {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuInit, cuDriverGetVersion, cuGetErrorName, cuDeviceGetCount, cuDeviceGet,
                          cuDeviceGetName, cuDeviceGetUuid_v2, cuDeviceGetAttribute,
                          cuDeviceTotalMem_v2, cuCtxPushCurrent_v2, cuCtxPopCurrent_v2,
                          cuStreamQuery, cuEventCreate, cuEventDestroy_v2, cuCtxRecordEvent,
                          cuEventQuery);
};

Driver::Driver() {
  void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Failure(messages::no_driver({dlerror()}));
  api_ = std::make_unique<Api>(Api{handle});
  const Status status = api_->cuDriverGetVersion(&release_.number);
  if (!status.ok()) throw Failure(messages::no_driver({status.text()}));
}

Driver::~Driver() = default;

Status Driver::start_cuda() const { return api_->cuInit(0U); }

Status Driver::list_gpus(std::vector<Gpu>& gpus) const {
  int count = 0;
  const Status status = api_->cuDeviceGetCount(&count);
  for (int ordinal = 0; status.ok() && ordinal < count; ++ordinal)
    gpus.push_back(describe(ordinal));
  return status;
}

Gpu Driver::describe(int ordinal) const {
  Gpu gpu{.description = {.device = ordinal}};
  CUdevice handle{};
  if (!api_->cuDeviceGet(&handle, ordinal).ok()) return gpu;
  const auto attribute = [&](CUdevice_attribute which, int per_unit = 1) -> OptionalInt {
    int value = 0;
    if (!api_->cuDeviceGetAttribute(&value, which, handle).ok()) return {};
    return value / per_unit;
  };
  const auto limit = [&](CUdevice_attribute which) {
    return static_cast<int>(attribute(which).value_or(0));
  };
  gpu.limits = {
      .cc_major = limit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
      .cc_minor = limit(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .threads = limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .threads_per_block = limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .regs = limit(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .regs_per_block = limit(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .smem = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .smem_per_block = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .smem_per_block_optin = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .smem_reserved_per_block = limit(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
  };

  Device& device = gpu.description;
  std::array<char, 256> name{};
  if (api_->cuDeviceGetName(name.data(), static_cast<int>(name.size() - 1), handle).ok()) {
    device.name = name.data();
  }
  if (CUuuid uuid{}; api_->cuDeviceGetUuid_v2(&uuid, handle).ok())
    device.uuid = uuid_text(uuid, device.name);
  if (size_t bytes = 0; api_->cuDeviceTotalMem_v2(&bytes, handle).ok()) device.memory_bytes = bytes;
  if (gpu.limits.cc_major != 0) {
    device.cc = std::to_string(gpu.limits.cc_major) + "." + std::to_string(gpu.limits.cc_minor);
  }
  device.sms = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  device.max_sm_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000);
  device.max_memory_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000);
  device.memory_bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  return gpu;
}

int Driver::fault_in(Context context) const {
  Status status = api_->cuCtxPushCurrent_v2(context);
  if (status.ok()) {
    status = api_->cuStreamQuery(CUstream{});
    api_->cuCtxPopCurrent_v2(&context);
  }
  return Call{.result = status.code}.reports_fault() ? status.code : 0;
}

Event Driver::mark_end_of_work(Context context) const {
  if (!api_->cuCtxPushCurrent_v2(context).ok()) return nullptr;
  Event mark;
  if (CUevent event = nullptr; api_->cuEventCreate(&event, unsigned{CU_EVENT_DISABLE_TIMING}).ok())
    mark.reset(event, [this](CUevent done) { api_->cuEventDestroy_v2(done); });
  if (mark && !api_->cuCtxRecordEvent(context, mark.get()).ok()) mark.reset();
  api_->cuCtxPopCurrent_v2(&context);
  return mark;
}

bool Driver::is_pending(const Event& mark) const {
  return mark && api_->cuEventQuery(mark.get()).code == CUDA_ERROR_NOT_READY;
}

std::string Driver::error_name(int code) const {
  const char* name = nullptr;
  api_->cuGetErrorName(static_cast<CUresult>(code), &name);
  return name != nullptr ? name : "error " + std::to_string(code);
}

}  // namespace gpuprofile::cupti
