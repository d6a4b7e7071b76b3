#include "cupti/driver_functions.h"

#include <cupti.h>

#include <algorithm>
#include <array>

#include "cupti/allocations.h"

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

LaunchRequest read_graph(const void* parameters) {
  const auto& p = *static_cast<const cuGraphLaunch_params*>(parameters);
  return {.stream = p.hStream, .graph = p.hGraph};
}

LaunchRequest read_multi_device(const void* /*parameters*/) { return {.cooperative = true}; }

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
    {"cuEventSynchronize", wait},
    {"cuStreamQuery", poll},
    {"cuEventQuery", poll},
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
    {"cuGraphExecDestroy", graph_change},
    {"cuGraphExecUpdate", graph_change},
    {"cuGraphExecKernel*", graph_change},
    {"cuGraphExecMem*", graph_change},
    {"cuGraphExecNode*", graph_change},
    {"cuGraphNodeSetEnabled", graph_change},
    {"cuLaunchHostFunc", stream_hold},
    {"cuStreamAddCallback", stream_hold},
    {"cuStreamWaitValue*", stream_hold},
    {"cuStreamBatchMemOp", stream_hold},
    {"cuWaitExternalSemaphoresAsync", stream_hold},
    {"cuStreamWaitEvent", stream_join},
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
      .effect = effect != effects.end() ? effect->second : Effect::none};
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
