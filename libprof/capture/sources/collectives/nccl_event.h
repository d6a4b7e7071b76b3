// What NCCL tells its profiler plugin, as a thread notes it in its journal.
#pragma once

#include <cstdint>

#include "record/kinds.h"

namespace gpuprofile::capture {

/// One rank of a communicator. A process that drives several GPUs has several. Never freed.
struct NcclMember {
  uint64_t communicator = 0;
  int size = 0;
  int rank = 0;
  /// Whether this NCCL tells the plugin of each call and launch too.
  bool tells_calls = false;
};

struct NcclEvent {
  enum class Kind : uint8_t { joined, called, launching, launched };

  Kind kind{};
  // Of a call.
  CollectiveOp op{};
  int32_t root = 0;
  /// Of one member's buffer. Negative for a type that we do not know.
  int64_t bytes = 0;
  const NcclMember* member = nullptr;
};

}  // namespace gpuprofile::capture
