// When memory from cuMemCreate is really freed: once it has no handle and no mapping left.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "cupti/events.h"

namespace gpuprofile::capture {

/// Used by the collector alone. Memory that it has not seen created, such as another process's, is
/// never reported as freed.
class Mappings {
 public:
  /// Takes a call that succeeded. Returns the memory that it freed, as that was created.
  std::vector<cupti::Allocation> apply(cupti::VmmStep step, const cupti::Allocation& call);

 private:
  struct Referenced {
    cupti::Allocation created;
    int64_t references = 1;
  };

  /// False if there is no such memory.
  bool add_reference(uint64_t handle);
  void drop_reference(uint64_t handle, std::vector<cupti::Allocation>& freed);

  std::unordered_map<uint64_t, Referenced> by_handle_;
  std::map<uint64_t, uint64_t> handle_at_;
};

}  // namespace gpuprofile::capture
