// Theoretical occupancy: how much of an SM a kernel's blocks can fill.
#pragma once

#include <optional>

#include "record/kinds.h"

namespace gpuprofile::cupti {

/// What one SM has. Shared memory is in bytes.
struct SmLimits {
  int cc_major = 0;
  int cc_minor = 0;
  int threads = 0;
  int threads_per_block = 0;
  int regs = 0;
  int regs_per_block = 0;
  int smem = 0;
  int smem_per_block = 0;
  int smem_per_block_optin = 0;
  int smem_reserved_per_block = 0;
};

/// What one block needs.
struct BlockNeeds {
  int threads = 0;
  int regs_per_thread = 0;
  int smem_static = 0;
  int smem_dynamic = 0;
  /// The kernel's wishes for the split of L1 and shared memory: a CUfunc_cache, and a percentage.
  int cache_preference = 0;
  std::optional<int> carveout;
  bool operator==(const BlockNeeds&) const = default;
};

struct Occupancy {
  /// Resident warps over the most that an SM can hold.
  double share = 0;
  int blocks_per_sm = 0;
  OccupancyLimit limit{};
};

/// Empty for a GPU that NVIDIA's calculator does not know.
std::optional<Occupancy> occupancy_of(const SmLimits& sm, const BlockNeeds& block);

}  // namespace gpuprofile::cupti
