// Copies that cost more than they need to.
#pragma once

#include <algorithm>

#include "model/catalog.h"
#include "model/durations.h"
#include "model/instances.h"

namespace gpuprofile::tool {

/// Up to this size, a copy's time is nearly all overhead.
inline constexpr int64_t tiny_copy_bytes = 16 << 10;

inline bool is_on_host(Memory memory) {
  return memory == Memory::pageable || memory == Memory::pinned;
}
inline bool crosses_the_bus(const Copy& copy) {
  return is_on_host(copy.from) != is_on_host(copy.to);
}

class CopyHabits {
 public:
  struct Tally : Occurrences {
    Total bytes = 0;

    void add(const Ids& ids, const Copy& copy, int64_t ns) {
      Occurrences::add(instance_of(ids.process, copy), ns, ids.origin);
      bytes += copy.bytes.value_or(0);
    }
    void merge(const Tally& more) {
      Occurrences::merge(more);
      bytes += more.bytes;
    }
  };

  void add(const Ids& ids, const Copy& copy) {
    const OptionalInt gpu_ns = measured_ns(copy);
    if (!gpu_ns || copy.bytes <= 0) return;
    if (*copy.bytes <= tiny_copy_bytes) {
      // The call for a copy to pageable memory also waits for all that is queued before it.
      constexpr int64_t longest_call_ns = 10'000;
      const int64_t call_ns = std::min(copy.cpu_ns.value_or(0), longest_call_ns);
      if (!copy.graph) tiny_.add(ids, copy, std::max(*gpu_ns, call_ns));
    } else if (crosses_the_bus(copy)) {
      transfers_.add(ids, copy, *gpu_ns);
      if (copy.from == Memory::pageable || copy.to == Memory::pageable)
        pageable_.add(ids, copy, *gpu_ns);
    }
  }

  void merge(const CopyHabits& other) {
    tiny_.merge(other.tiny_);
    pageable_.merge(other.pageable_);
    transfers_.merge(other.transfers_);
  }

  /// Their time is that on the GPU or that in the call, whichever is longer.
  const Tally& tiny() const { return tiny_; }
  /// All but the tiny, which pinning would not help.
  const Tally& pageable() const { return pageable_; }
  /// All copies between host and device but the tiny.
  const Tally& transfers() const { return transfers_; }

 private:
  Tally tiny_;
  Tally pageable_;
  Tally transfers_;
};

}  // namespace gpuprofile::tool
