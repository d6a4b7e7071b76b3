#include "cupti/occupancy.h"

#include <cuda_occupancy.h>

namespace gpuprofile::cupti {
namespace {

constexpr int warp_size = 32;

cudaOccDeviceProp properties_of(const SmLimits& sm) {
  cudaOccDeviceProp device;
  device.computeMajor = sm.cc_major;
  device.computeMinor = sm.cc_minor;
  device.maxThreadsPerBlock = sm.threads_per_block;
  device.maxThreadsPerMultiprocessor = sm.threads;
  device.regsPerBlock = sm.regs_per_block;
  device.regsPerMultiprocessor = sm.regs;
  device.warpSize = warp_size;
  device.sharedMemPerBlock = sm.smem_per_block;
  device.sharedMemPerMultiprocessor = sm.smem;
  device.sharedMemPerBlockOptin = sm.smem_per_block_optin;
  device.reservedSharedMemPerBlock = sm.smem_reserved_per_block;
  device.numSms = 1;
  return device;
}

OccupancyLimit limit_of(const cudaOccResult& result) {
  if (result.limitingFactors & (OCC_LIMIT_WARPS | OCC_LIMIT_BLOCKS))
    return OccupancyLimit::block_size;
  if (result.limitingFactors & OCC_LIMIT_SHARED_MEMORY) return OccupancyLimit::shared_memory;
  return result.limitingFactors & OCC_LIMIT_REGISTERS ? OccupancyLimit::registers
                                                      : OccupancyLimit::none;
}

}  // namespace

std::optional<Occupancy> occupancy_of(const SmLimits& sm, const BlockNeeds& block) {
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = sm.threads_per_block;
  function.numRegs = block.regs_per_thread;
  function.sharedSizeBytes = block.smem_static;
  // The kernel ran, so it had opted in to what it used. Unless told so, the calculator says 0.
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = block.smem_dynamic;

  const cudaOccDeviceProp device = properties_of(sm);
  cudaOccDeviceState state;
  state.cacheConfig = static_cast<cudaOccCacheConfig>(block.cache_preference);
  state.carveoutConfig = block.carveout.value_or(SHAREDMEM_CARVEOUT_DEFAULT);
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &function, &state, block.threads, block.smem_dynamic);
  const int blocks = result.activeBlocksPerMultiprocessor;
  if (error != CUDA_OCC_SUCCESS || blocks <= 0) return {};

  const int warps = blocks * ((block.threads + warp_size - 1) / warp_size);
  const double share = static_cast<double>(warps * warp_size) / sm.threads;
  return Occupancy{share, blocks, share < 1 ? limit_of(result) : OccupancyLimit::none};
}

}  // namespace gpuprofile::cupti
