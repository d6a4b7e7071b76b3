// The driver's functions for memory. The GPU's memory is only addresses: no data is kept in it.
#include <cstdlib>
#include <map>
#include <optional>

#include "fake_cuda/driver/devices.h"
#include "fake_cuda/driver/tracing.h"

using namespace fake_cuda;

namespace {

constexpr int64_t setup_ns = 1500;
constexpr size_t device_bytes_per_ns = 1400;
constexpr size_t pinned_bytes_per_ns = 50;
constexpr size_t pageable_bytes_per_ns = 12;

struct Allocation {
  size_t bytes = 0;
  Place place;
};

/// By address. Guarded by the GPU's mutex.
std::map<CUdeviceptr, Allocation>& allocations() {
  static auto* const all = new std::map<CUdeviceptr, Allocation>;
  return *all;
}

CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

void remember(CUdeviceptr start, size_t bytes, Place::Kind kind) {
  const auto lock = lock_gpu();
  allocations()[start] = {bytes, {kind, current_context()}};
}

CUresult forget(CUdeviceptr start) {
  wait_until_idle(current_context());
  const auto lock = lock_gpu();
  return allocations().erase(start) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

Place place_of(CUdeviceptr pointer) {
  const auto lock = lock_gpu();
  const auto after = allocations().upper_bound(pointer);
  if (after == allocations().begin()) return {};
  const auto& [start, allocation] = *std::prev(after);
  return pointer < start + allocation.bytes ? allocation.place : Place{};
}

size_t bytes_per_ns(const Copy& copy) {
  const auto either = [&](Place::Kind kind) {
    return copy.from.kind == kind || copy.to.kind == kind;
  };
  if (either(Place::Kind::pageable)) return pageable_bytes_per_ns;
  return either(Place::Kind::pinned) ? pinned_bytes_per_ns : device_bytes_per_ns;
}

int64_t transfer_ns(size_t bytes, size_t rate) {
  return setup_ns + static_cast<int64_t>(bytes / rate);
}

/// A copy with no stream returns when it is done.
CUresult copy_memory(const Call& call, CUdeviceptr to, CUdeviceptr from, size_t bytes,
                     std::optional<CUstream> handle = {}) {
  return traced(call, [&](uint32_t correlation) {
    const Copy copy{bytes, place_of(from), place_of(to), handle.has_value()};
    CUstream stream = resolve(handle.value_or(nullptr));
    submit({copy, transfer_ns(bytes, bytes_per_ns(copy))}, stream, correlation);
    if (!copy.async) wait_until([&] { return stream->queue.empty(); });
    return stream->context->error.load();
  });
}

CUresult set_memory(const Call& call, size_t bytes, CUstream stream) {
  return traced(call, [&](uint32_t correlation) {
    submit({Memset{bytes}, transfer_ns(bytes, device_bytes_per_ns)}, resolve(stream), correlation);
    return CUDA_SUCCESS;
  });
}

}  // namespace

CUresult cuMemAlloc_v2(CUdeviceptr* start, size_t bytes) {
  // Above every address of the host's.
  static std::atomic<CUdeviceptr> next = CUdeviceptr{1} << 60;
  return traced(CALL(cuMemAlloc_v2, start, bytes), [&] {
    if (bytes > memory_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
    *start = next.fetch_add(memory_bytes);
    remember(*start, bytes, Place::Kind::device);
    return CUDA_SUCCESS;
  });
}

/// The host may write to it, and it is never given back.
CUresult cuMemAllocManaged(CUdeviceptr* start, size_t bytes, unsigned flags) {
  return traced(CALL(cuMemAllocManaged, start, bytes, flags), [&] {
    *start = address(std::calloc(bytes, 1));
    remember(*start, bytes, Place::Kind::device);
  });
}

CUresult cuMemFree_v2(CUdeviceptr start) {
  return traced(CALL(cuMemFree_v2, start), [&] { return forget(start); });
}

CUresult cuMemHostAlloc(void** start, size_t bytes, unsigned flags) {
  return traced(CALL(cuMemHostAlloc, start, bytes, flags), [&] {
    *start = std::calloc(bytes, 1);
    remember(address(*start), bytes, Place::Kind::pinned);
  });
}

CUresult cuMemHostRegister_v2(void* start, size_t bytes, unsigned flags) {
  return traced(CALL(cuMemHostRegister_v2, start, bytes, flags),
                [&] { remember(address(start), bytes, Place::Kind::pinned); });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* mapped, void* start, unsigned flags) {
  return traced(CALL(cuMemHostGetDevicePointer_v2, mapped, start, flags),
                [&] { *mapped = address(start); });
}

CUresult cuMemFreeHost(void* start) {
  return traced(CALL(cuMemFreeHost, start), [&] {
    const CUresult result = forget(address(start));
    if (result == CUDA_SUCCESS) std::free(start);
    return result;
  });
}

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  return traced(CALL(cuMemGetInfo_v2, free, total), [&] {
    *free = *total = memory_bytes;
    const auto lock = lock_gpu();
    for (const auto& [start, allocation] : allocations()) {
      const auto& [kind, context] = allocation.place;
      if (kind == Place::Kind::device && context == current_context()) *free -= allocation.bytes;
    }
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr pointer) {
  return traced(CALL(cuPointerGetAttributes, count, attributes, answers, pointer), [&] {
    const auto [kind, context] = place_of(pointer);
    const int type = kind == Place::Kind::device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    const std::map<CUpointer_attribute, int> known{
        {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, context ? type : 0},
        {CU_POINTER_ATTRIBUTE_IS_MANAGED, 0},
        {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, context ? context->device : CU_DEVICE_INVALID}};
    for (unsigned i = 0; i < count; ++i) *static_cast<int*>(answers[i]) = known.at(attributes[i]);
  });
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_memory(CALL(cuMemcpyHtoD_v2, to, from, bytes), to, address(from), bytes);
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return copy_memory(CALL(cuMemcpyDtoH_v2, to, from, bytes), address(to), from, bytes);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_memory(CALL(cuMemcpyDtoD_v2, to, from, bytes), to, from, bytes);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_memory(CALL(cuMemcpyHtoDAsync_v2, to, from, bytes, stream), to, address(from), bytes,
                     stream);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_memory(CALL(cuMemcpyDtoHAsync_v2, to, from, bytes, stream), address(to), from, bytes,
                     stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_memory(CALL(cuMemcpyDtoDAsync_v2, to, from, bytes, stream), to, from, bytes, stream);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes) {
  return copy_memory(CALL(cuMemcpyPeer, to, to_context, from, from_context, bytes), to, from,
                     bytes);
}

CUresult cuMemsetD8_v2(CUdeviceptr start, unsigned char value, size_t bytes) {
  return set_memory(CALL(cuMemsetD8_v2, start, value, bytes), bytes, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr start, unsigned char value, size_t bytes, CUstream stream) {
  return set_memory(CALL(cuMemsetD8Async, start, value, bytes, stream), bytes, stream);
}
