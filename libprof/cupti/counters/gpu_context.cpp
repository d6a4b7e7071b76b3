#include "cupti/counters/gpu_context.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "cupti/counters/api.h"
#include "cupti/counters/driver_api.h"

namespace gpuprofile::cupti {
namespace {

// The runtime launches a CUkernel in the place of a CUfunction, and each has its own functions.

/// 0 past the last argument.
size_t argument_bytes(Function function, size_t index) {
  const CountingDriverApi& api = counting_driver();
  size_t offset = 0;
  size_t bytes = 0;
  Status status = api.cuFuncGetParamInfo(function, index, &offset, &bytes);
  if (status.code == CUDA_ERROR_INVALID_HANDLE) {
    status = api.cuKernelGetParamInfo(reinterpret_cast<CUkernel>(function), index, &offset, &bytes);
  }
  return status.ok() ? bytes : 0;
}

int attribute_of(Function function, CUfunction_attribute attribute, int device) {
  const CountingDriverApi& api = counting_driver();
  int value = 0;
  if (!api.cuFuncGetAttribute(&value, attribute, function).ok()) {
    check_driver(
        api.cuKernelGetAttribute(&value, attribute, reinterpret_cast<CUkernel>(function), device));
  }
  return value;
}

/// The bytes of each argument, or of all together where the program passed them packed.
std::vector<std::string_view> arguments_of(const LaunchRequest& request) {
  std::vector<std::string_view> arguments;
  for (size_t index = 0; request.arguments != nullptr; ++index) {
    const size_t bytes = argument_bytes(request.function, index);
    if (bytes == 0) break;
    arguments.emplace_back(static_cast<const char*>(request.arguments[index]), bytes);
  }
  const char* packed = nullptr;
  size_t bytes = 0;
  for (void** pair = request.packed_arguments; pair != nullptr && *pair != CU_LAUNCH_PARAM_END;
       pair += 2) {
    if (pair[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const char*>(pair[1]);
    if (pair[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) bytes = *static_cast<const size_t*>(pair[1]);
  }
  if (packed != nullptr) arguments.emplace_back(packed, bytes);
  return arguments;
}

/// Tracing gives a thread at least this many, however few its code uses.
constexpr int fewest_registers = 16;

std::array<int32_t, 3> narrowed(const Extent& extent) {
  return {static_cast<int32_t>(extent[0]), static_cast<int32_t>(extent[1]),
          static_cast<int32_t>(extent[2])};
}

}  // namespace

bool capture_has_ended(int result) {
  return result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

GpuContext::Current::Current(const GpuContext& context) {
  check_driver(counting_driver().cuCtxPushCurrent_v2(context.context_));
}

GpuContext::Current::~Current() {
  Context popped = nullptr;
  counting_driver().cuCtxPopCurrent_v2(&popped);
}

GpuContext::GpuContext(const Library& library, Context context)
    : library_(library.handle), context_(context) {
  const Current current(*this);
  check_driver(counting_driver().cuCtxGetDevice(&device_));
  check_driver(counting_driver().cuEventCreate(&mark_, CU_EVENT_DISABLE_TIMING));
}

GpuContext::~GpuContext() { counting_driver().cuEventDestroy_v2(mark_); }

void GpuContext::mark() { check_driver(counting_driver().cuCtxRecordEvent(context_, mark_)); }

bool GpuContext::reached_mark() const {
  const Status status = counting_driver().cuEventQuery(mark_);
  if (status.code == CUDA_ERROR_NOT_READY) return false;
  check_driver(status);
  return true;
}

// The driver knows the arguments' sizes but not their types, so any aligned word may be a pointer.
bool GpuContext::reaches(const LaunchRequest& request, Outside outside) const {
  for (const std::string_view argument : arguments_of(request)) {
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word <= argument.size(); at += sizeof word) {
      std::memcpy(&word, argument.data() + at, sizeof word);
      if (word != 0 && lies_in(word, outside)) return true;
    }
  }
  return false;
}

Activity GpuContext::describe(const LaunchRequest& request) const {
  const auto attribute = [&](CUfunction_attribute which) {
    return attribute_of(request.function, which, device_);
  };
  Activity activity{.kind = Activity::Kind::kernel,
                    .device = static_cast<uint32_t>(device_),
                    .grid = narrowed(request.grid),
                    .block = narrowed(request.block),
                    .regs = std::max(attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), fewest_registers),
                    .smem_static = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                    .smem_dynamic = static_cast<int32_t>(request.smem_dynamic),
                    .local_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
  const TargetApi api{library_};
  check(api.cuptiGetContextId(context_, &activity.context));
  check(api.cuptiGetStreamIdEx(
      context_, request.stream == CU_STREAM_LEGACY ? nullptr : request.stream,
      static_cast<uint8_t>(request.stream == CU_STREAM_PER_THREAD), &activity.stream));
  return activity;
}

bool GpuContext::lies_in(uint64_t address, Outside outside) const {
  unsigned type = 0;
  unsigned managed = 0;
  int owner = device_;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, attributes.size()> answers{&type, &managed, &owner};
  const Status status = counting_driver().cuPointerGetAttributes(
      attributes.size(), attributes.data(), answers.data(), address);
  if (!status.ok()) return false;
  if (managed != 0) return outside.managed;
  if (type == CU_MEMORYTYPE_HOST) return outside.pinned;
  return type == CU_MEMORYTYPE_DEVICE && owner != device_;
}

}  // namespace gpuprofile::cupti
