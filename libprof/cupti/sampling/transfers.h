// What a copy or a memset moves, read from its call.
#pragma once

#include <string_view>

#include "cupti/events.h"

struct CUDA_MEMCPY3D_st;

namespace gpuprofile::cupti {

struct Transfer {
  /// "memset", or one of `copy_names`.
  std::string_view name;
  int64_t bytes = 0;
  Stream stream = nullptr;
  /// The call may wait for the GPU, as it does if the host's memory is pageable.
  bool involves_host = false;
  /// The call returns only once its stream is empty.
  bool waits = false;

  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each name is a whole literal.
  const char* c_name() const { return name.data(); }
};

inline constexpr std::string_view memset_name = "memset";

/// By CUPTI's name for a function. Null for one that this release does not know.
const TransferLayout* layout_of(std::string_view function);

/// For a call whose function has a layout.
Transfer transfer_of(const Call& call);
/// For a graph's node.
Transfer transfer_of(const CUDA_MEMCPY3D_st& copy);

}  // namespace gpuprofile::cupti
