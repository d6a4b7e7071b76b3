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
  std::vector<cupti::Allocation> apply(cupti::VmmStep step, const cupti::Allocation& call) {
    using enum cupti::VmmStep;
    std::vector<cupti::Allocation> freed;
    if (step == create) by_handle_[call.address] = {call};
    if (step == retain) add_reference(call.address);
    if (step == release) drop_reference(call.address, freed);
    if (step == map && add_reference(call.address)) handle_at_[call.mapped_at] = call.address;
    if (step != unmap) return freed;
    // One call may unmap several neighbours.
    for (auto mapping = handle_at_.lower_bound(call.mapped_at);
         mapping != handle_at_.end() && mapping->first - call.mapped_at < call.bytes;
         mapping = handle_at_.erase(mapping)) {
      drop_reference(mapping->second, freed);
    }

    return freed;
  }

 private:
  struct Referenced {
    cupti::Allocation created;
    int64_t references = 1;
  };

  /// False if there is no such memory.
  bool add_reference(uint64_t handle) {
    const auto found = by_handle_.find(handle);
    if (found != by_handle_.end()) ++found->second.references;
    return found != by_handle_.end();
  }

  void drop_reference(uint64_t handle, std::vector<cupti::Allocation>& freed) {
    const auto found = by_handle_.find(handle);
    if (found == by_handle_.end() || --found->second.references > 0) return;
    freed.push_back(found->second.created);
    by_handle_.erase(found);
  }

  std::unordered_map<uint64_t, Referenced> by_handle_;
  std::map<uint64_t, uint64_t> handle_at_;
};

}  // namespace gpuprofile::capture
