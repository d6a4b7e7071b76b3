// Which of the driver's functions we listen to, and how their parameters are read.

#include <cupti.h>

#include <algorithm>
#include <array>

#include "cupti/events.h"
#include "cupti/sampling/transfers.h"

namespace gpuprofile::cupti {
namespace {

// A function's per-thread variant has the same parameters as the plain one.

template <class Parameters>
[[gnu::hot]] LaunchRequest read_plain(const void* parameters) {
  const auto& p = *static_cast<const Parameters*>(parameters);
  LaunchRequest request{.stream = p.hStream,
                        .function = p.f,
                        .grid = {p.gridDimX, p.gridDimY, p.gridDimZ},
                        .block = {p.blockDimX, p.blockDimY, p.blockDimZ},
                        .smem_dynamic = p.sharedMemBytes,
                        .cooperative = std::is_same_v<Parameters, cuLaunchCooperativeKernel_params>,
                        .arguments = p.kernelParams};
  if constexpr (requires { p.extra; }) request.packed_arguments = p.extra;
  return request;
}

LaunchRequest read_extended(const void* parameters) {
  const auto& p = *static_cast<const cuLaunchKernelEx_params*>(parameters);
  if (p.config == nullptr) return {};
  const CUlaunchConfig& c = *p.config;
  LaunchRequest request{.stream = c.hStream,
                        .function = p.f,
                        .grid = {c.gridDimX, c.gridDimY, c.gridDimZ},
                        .block = {c.blockDimX, c.blockDimY, c.blockDimZ},
                        .smem_dynamic = c.sharedMemBytes,
                        .arguments = p.kernelParams,
                        .packed_arguments = p.extra};
  for (const CUlaunchAttribute& attribute : std::span(c.attrs, c.attrs ? c.numAttrs : 0)) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      request.cooperative = attribute.value.cooperative != 0;
    }
  }
  return request;
}

LaunchRequest read_stream(const void* parameters) {
  return {.stream = static_cast<const cuStreamSynchronize_params*>(parameters)->hStream};
}

LaunchRequest read_event(const void* parameters) {
  return {.event = static_cast<const cuEventSynchronize_params*>(parameters)->hEvent};
}

template <class Parameters>
LaunchRequest read_stream_and_event(const void* parameters) {
  const auto& p = *static_cast<const Parameters*>(parameters);
  return {.stream = p.hStream, .event = p.hEvent};
}

LaunchRequest read_graph(const void* parameters) {
  const auto& p = *static_cast<const cuGraphLaunch_params*>(parameters);
  return {.stream = p.hStream, .graph = p.hGraph};
}

LaunchRequest read_multi_device(const void* /*parameters*/) { return {.cooperative = true}; }

/// What each of the driver's memory functions allocated or freed, read from its parameters.
namespace allocations {

/// The bits in an element of an array. 0 for the formats of video, whose planes differ in size.
uint64_t element_bits(CUarray_format format, uint64_t channels) {
  const auto is_in = [&](CUarray_format first, CUarray_format last) {
    return format >= first && format <= last;
  };
  // These two runs alternate between three formats of 8 bits and three of 16.
  if (is_in(CU_AD_FORMAT_UNORM_INT8X1, CU_AD_FORMAT_SNORM_INT16X4))
    return channels * ((format - CU_AD_FORMAT_UNORM_INT8X1) / 3 % 2 == 0 ? 8 : 16);
  if (is_in(CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_BC1_UNORM_SRGB) ||
      is_in(CU_AD_FORMAT_BC4_UNORM, CU_AD_FORMAT_BC4_SNORM))
    return 4;
  if (is_in(CU_AD_FORMAT_BC2_UNORM, CU_AD_FORMAT_BC7_UNORM_SRGB)) return 8;
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
      return channels * 8;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
      return channels * 16;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
      return channels * 32;
    default:
      return 0;
  }
}

uint64_t array_bytes(const CUDA_ARRAY3D_DESCRIPTOR& shape, unsigned levels) {
  // Such an array gets its memory from cuMemCreate.
  if ((shape.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0) return 0;
  const bool has_layers = (shape.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) != 0;
  const size_t longest = std::max({shape.Width, shape.Height, has_layers ? 0 : shape.Depth});
  uint64_t elements = 0;
  // Each level halves the sides, down to a single element.
  for (unsigned level = 0; level < std::clamp(levels, 1U, 64U) && longest >> level > 0; ++level) {
    const auto halved = [&](size_t side) { return std::max<size_t>(side >> level, 1); };
    elements += halved(shape.Width) * halved(shape.Height) *
                (has_layers ? shape.Depth : halved(shape.Depth));
  }
  return elements * element_bits(shape.Format, shape.NumChannels) / 8;
}

uint64_t handle_in(auto* const* place, bool succeeded) {
  return succeeded ? reinterpret_cast<uintptr_t>(*place) : 0;
}

/// Nearly every allocating function takes where to put the address, and then the size.
Allocation plain(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuMemAlloc_v2_params*>(parameters);
  return {succeeded && p.dptr != nullptr ? *p.dptr : 0, p.bytesize};
}

Allocation pitched(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuMemAllocPitch_v2_params*>(parameters);
  if (!succeeded) return {0, p.WidthInBytes * p.Height};
  return {*p.dptr, *p.pPitch * p.Height};
}

Allocation registered(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuMemHostRegister_v2_params*>(parameters);
  return {succeeded ? reinterpret_cast<uintptr_t>(p.p) : 0, p.bytesize};
}

/// Every freeing function takes the address or the handle first.
Allocation freed(const void* parameters, bool /*succeeded*/) {
  return {static_cast<const cuMemFree_v2_params*>(parameters)->dptr};
}

Allocation array(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuArrayCreate_v2_params*>(parameters);
  if (p.pAllocateArray == nullptr) return {};
  const auto& [width, height, format, channels] = *p.pAllocateArray;
  return {handle_in(p.pHandle, succeeded), array_bytes({width, height, 0, format, channels}, 1)};
}

Allocation array_3d(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuArray3DCreate_v2_params*>(parameters);
  if (p.pAllocateArray == nullptr) return {};
  return {handle_in(p.pHandle, succeeded), array_bytes(*p.pAllocateArray, 1)};
}

Allocation mipmapped_array(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuMipmappedArrayCreate_params*>(parameters);
  if (p.pMipmappedArrayDesc == nullptr) return {};
  return {handle_in(p.pHandle, succeeded), array_bytes(*p.pMipmappedArrayDesc, p.numMipmapLevels)};
}

Allocation created(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuMemCreate_params*>(parameters);
  Allocation allocation{succeeded ? *p.handle : 0, p.size};
  if (p.prop == nullptr) return allocation;
  allocation.on_host = p.prop->location.type >= CU_MEM_LOCATION_TYPE_HOST;
  if (p.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE) allocation.device = p.prop->location.id;
  return allocation;
}

Allocation retained(const void* parameters, bool succeeded) {
  const auto& p = *static_cast<const cuMemRetainAllocationHandle_params*>(parameters);
  return {succeeded ? *p.handle : 0};
}

Allocation mapped(const void* parameters, bool /*succeeded*/) {
  const auto& p = *static_cast<const cuMemMap_params*>(parameters);
  return {.address = p.handle, .bytes = p.size, .mapped_at = p.ptr};
}

Allocation unmapped(const void* parameters, bool /*succeeded*/) {
  const auto& p = *static_cast<const cuMemUnmap_params*>(parameters);
  return {.bytes = p.size, .mapped_at = p.ptr};
}

}  // namespace allocations

struct Row {
  std::string_view name;
  CallKind kind;
  LaunchRequest (*read_request)(const void*) = nullptr;
  Allocation (*read_allocation)(const void*, bool) = nullptr;
  Memory memory{};
  VmmStep vmm_step{};
};

using enum CallKind;
constexpr auto rows = std::to_array<Row>({
    {"cuLaunchKernel", kernel_launch, read_plain<cuLaunchKernel_params>},
    {"cuLaunchKernelEx", kernel_launch, read_extended},
    {"cuLaunchCooperativeKernel", kernel_launch, read_plain<cuLaunchCooperativeKernel_params>},
    {"cuLaunchCooperativeKernelMultiDevice", kernel_launch, read_multi_device},
    {"cuLaunchGrid*", kernel_launch},
    {"cuLaunch", kernel_launch},
    {"cuGraphLaunch", graph_launch, read_graph},
    {"cuMemcpy*", copy},
    {"cuMemset*", memset},
    {"cuStreamSynchronize", wait, read_stream},
    {"cuCtxSynchronize", wait},
    {"cuEventSynchronize", wait, read_event},
    {"cuStreamQuery", poll, read_stream},
    {"cuEventQuery", poll, read_event},
    {"cuMemAlloc", alloc, nullptr, allocations::plain, Memory::device},
    {"cuMemAllocAsync", alloc, nullptr, allocations::plain, Memory::device},
    {"cuMemAllocFromPoolAsync", alloc, nullptr, allocations::plain, Memory::device},
    {"cuMemAllocPitch", alloc, nullptr, allocations::pitched, Memory::device},
    {"cuMemAllocManaged", alloc, nullptr, allocations::plain, Memory::managed},
    {"cuMemAllocHost", alloc, nullptr, allocations::plain, Memory::pinned},
    {"cuMemHostAlloc", alloc, nullptr, allocations::plain, Memory::pinned},
    {"cuMemHostRegister", alloc, nullptr, allocations::registered, Memory::pinned},
    {"cuArrayCreate", alloc, nullptr, allocations::array, Memory::device},
    {"cuArray3DCreate", alloc, nullptr, allocations::array_3d, Memory::device},
    {"cuMipmappedArrayCreate", alloc, nullptr, allocations::mipmapped_array, Memory::device},
    {"cuMemFree", free, nullptr, allocations::freed, Memory::device},
    {"cuMemFreeAsync", free, nullptr, allocations::freed, Memory::device},
    {"cuMemFreeHost", free, nullptr, allocations::freed, Memory::pinned},
    {"cuMemHostUnregister", free, nullptr, allocations::freed, Memory::pinned},
    {"cuArrayDestroy", free, nullptr, allocations::freed, Memory::device},
    {"cuMipmappedArrayDestroy", free, nullptr, allocations::freed, Memory::device},
    {"cuMemCreate", alloc, nullptr, allocations::created, Memory::device, VmmStep::create},
    {"cuMemRetainAllocationHandle", alloc, nullptr, allocations::retained, Memory::device,
     VmmStep::retain},
    {"cuMemMap", alloc, nullptr, allocations::mapped, Memory::device, VmmStep::map},
    {"cuMemRelease", free, nullptr, allocations::freed, Memory::device, VmmStep::release},
    {"cuMemUnmap", free, nullptr, allocations::unmapped, Memory::device, VmmStep::unmap},
    {"cuModuleLoad*", load},
    {"cuLibraryLoad*", load},
    {"cuLinkAdd*", load},
    {"cuLinkComplete", load},
    {"cuGraphInstantiate*", load},
    // Code is loaded lazily, when one of these first asks for it.
    {"cuModuleGetFunction", load},
    {"cuLibraryGetModule", load},
    {"cuLibraryGetKernel", load},
    {"cuKernelGetFunction", load},
    {"cuFuncLoad", load},
    {"cuStreamBeginCapture*", capture_begin},
    {"cuStreamEndCapture", capture_end},
    {"cuProfilerStart", profiler_start},
    {"cuProfilerStop", profiler_stop},
    {"cuGraphExecGet*", other},
    {"cuGraphExec*", graph_change},
    {"cuGraphNodeSetEnabled", graph_change},
    {"cuLaunchHostFunc", host_function},
    {"cuStreamAddCallback", host_function},
    {"cuStreamWaitValue*", stream_hold},
    {"cuStreamBatchMemOp", stream_hold},
    {"cuWaitExternalSemaphoresAsync", stream_hold},
    {"cuStreamWaitEvent", stream_join, read_stream_and_event<cuStreamWaitEvent_params>},
    {"cuEventRecord*", event_record, read_stream_and_event<cuEventRecord_params>},
    {"cuStreamCreate", stream_create},
    {"cuStreamCreateWithPriority", stream_create},
    {"cuCtxDestroy", context_end},
    {"cuGreenCtxDestroy", context_end},
    {"cuDevicePrimaryCtxRelease", context_end},
    {"cuDevicePrimaryCtxReset", context_end},
    {"cuModuleUnload", unload},
    {"cuLibraryUnload", unload},
});

constexpr auto effects = std::to_array<std::pair<std::string_view, Effect>>({
    {"cuGraphInstantiate*", Effect::instantiates_graph},
    {"cuGraphExecUpdate", Effect::updates_graph},
    {"cuGraphConditionalHandleCreate", Effect::makes_condition},
    {"cuGreenCtxCreate", Effect::makes_green_context},
    {"cuMemAllocAsync", Effect::allocates_in_stream},
    {"cuMemAllocFromPoolAsync", Effect::allocates_in_stream},
    {"cuGraphAddMemAllocNode", Effect::may_add_memory_node},
    {"cuGraphAddNode", Effect::may_add_memory_node},
    {"cuGraphLaunch", Effect::readies_graph},
    {"cuGraphUpload", Effect::readies_graph},
    {"cuDeviceGraphMemTrim", Effect::trims_graph_memory},
});

}  // namespace

std::optional<DriverFunction> classify(std::string_view callback_name) {
  const std::string_view name = callback_name.substr(0, callback_name.find('_'));
  // A trailing `*` stands for any ending.
  const auto matches = [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  };
  const auto* listed = std::ranges::find_if(rows, matches, &Row::name);
  const auto* effect = std::ranges::find_if(effects, matches, [](auto each) { return each.first; });
  if (listed == rows.end() && effect == effects.end()) return {};
  const Row row = listed != rows.end() ? *listed : Row{.kind = other};
  return DriverFunction{
      .name = name,
      .kind = row.kind,
      .per_thread_stream = callback_name.ends_with("_ptsz") || callback_name.ends_with("_ptds"),
      .read_request = row.read_request,
      .read_allocation = row.read_allocation,
      .memory = row.memory,
      .vmm_step = row.vmm_step,
      .effect = effect != effects.end() ? effect->second : Effect::none,
      .transfer = row.kind == copy || row.kind == memset ? layout_of(callback_name) : nullptr};
}

[[gnu::hot]] LaunchRequest Call::request() const {
  LaunchRequest request =
      function->read_request ? function->read_request(parameters) : LaunchRequest{};
  if (request.stream == nullptr && function->per_thread_stream)
    request.stream = CU_STREAM_PER_THREAD;
  return request;
}

bool Call::not_ready() const { return result == CUDA_ERROR_NOT_READY; }

bool Call::reports_fault() const {
  // By number, since older headers lack them: CUDA_ERROR_CONTAINED, and _TENSOR_MEMORY_LEAK.
  constexpr int contained = 226;
  constexpr int tensor_memory_leak = 721;
  // Those after which cuda.h says that the process must be restarted.
  constexpr auto faults =
      std::to_array<int>({CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_NVLINK_UNCORRECTABLE, contained,
                          CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT,
                          CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                          CUDA_ERROR_MISALIGNED_ADDRESS, CUDA_ERROR_INVALID_ADDRESS_SPACE,
                          CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED, tensor_memory_leak,
                          CUDA_ERROR_MPS_CLIENT_TERMINATED, CUDA_ERROR_EXTERNAL_DEVICE});
  return std::ranges::count(faults, result) > 0;
}

}  // namespace gpuprofile::cupti
