// From a launch's handle to its Launcher.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <map>
#include <memory>
#include <tuple>

#include "base/mutex.h"
#include "capture/sampling/launcher.h"
#include "cupti/sampling/interceptor.h"

namespace gpuprofile::capture {

/// Any thread may use it. A launch that is like an earlier one takes no lock.
class Launchers {
 public:
  struct Found {
    Launcher* launcher = nullptr;
    const Place* place = nullptr;
    /// This is the first launch of its kernel.
    bool is_first = false;
  };

  /// `place_of` is given the calling thread's current context, and may return null.
  Launchers(KnownKernels& kernels, std::function<const Place*(cupti::Context)> place_of)
      : kernels_(kernels), place_of_(std::move(place_of)) {}

  /// Only among the latest, and for most launches. It allocates nothing.
  Found of_known_kernel(const cupti::KernelLaunch& launch) const {
    const uint64_t size_class = class_of(launch.blocks, launch.block, launch.smem_dynamic);
    return find_recent({launch.function, size_class, launch.context});
  }

  // These find nothing for a launch that is bound to fail.
  Found of_kernel(const cupti::LaunchRequest& launch, cupti::Context context);
  Found of_transfer(const cupti::Transfer& transfer, cupti::Context context);

  /// Empty if its kernel has no name.
  std::optional<Work> work_of(const cupti::NodeWork& node, const Place& place);
  /// With no `work`, graphs are told apart by their handles. Sets `is_new`.
  Launcher& of_graph(std::vector<Work> work, bool by_node, const void* handle, const Place& place,
                     bool& is_new);

  /// Before code is unloaded or a context ends, after which handles may come to mean other things.
  void forget_handles();

 private:
  struct Key {
    const void* handle = nullptr;
    uint64_t size_class = 0;
    cupti::Context context = nullptr;
    auto operator<=>(const Key&) const = default;
  };
  struct alignas(64) Entry {
    Key key;
    /// Null while the key has to be looked into again.
    std::atomic<Launcher*> launcher = nullptr;
    std::atomic<const Place*> place = nullptr;
  };
  /// The work, its class of size or its graph's handle, the device, and how it is launched.
  enum class Form : uint8_t { single, whole_graph, graph_by_node };
  using Identity = std::tuple<std::vector<Work>, uint64_t, int64_t, Form>;
  static constexpr unsigned slot_bits = 12;

  /// Two classes for each power of two.
  static uint64_t class_of(uint64_t size) {
    const uint64_t width = std::bit_width(size);
    return width < 2 ? width : 2 * width + (size >> (width - 2) & 1U);
  }
  /// A block has at most 1,024 threads.
  static uint64_t class_of(int64_t blocks, const auto& block, int64_t smem_dynamic) {
    const auto side = [&](size_t place) { return static_cast<uint64_t>(block[place]); };
    return class_of(blocks) | class_of(smem_dynamic) << 8U | side(0) << 16U | side(1) << 28U |
           side(2) << 40U;
  }

  static size_t slot_of(const Key& key) {
    constexpr uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    const uint64_t handles =
        std::bit_cast<uint64_t>(key.handle) ^ std::bit_cast<uint64_t>(key.context) << 7U;
    return (handles + key.size_class * golden_ratio) * golden_ratio >> (64 - slot_bits);
  }

  Found find_recent(const Key& key) const {
    for (const auto& slot : std::span(recent_).subspan(slot_of(key), 2)) {
      const Entry* entry = slot.load(std::memory_order_acquire);
      if (entry != nullptr && entry->key == key) return {entry->launcher, entry->place};
    }
    return {};
  }

  Found find(const Key& key, const std::function<std::optional<Work>(const Place&)>& describe);
  Launcher& intern(const Identity& identity, bool& is_new) REQUIRES(mutex_);

  /// The latest entries, each in its key's slot or in the next.
  std::array<std::atomic<const Entry*>, (1U << slot_bits) + 1> recent_{};
  KnownKernels& kernels_;
  std::function<const Place*(cupti::Context)> place_of_;

  Mutex mutex_;
  /// None is ever erased, since another thread may be reading it.
  std::map<Key, Entry> entries_ GUARDED_BY(mutex_);
  std::vector<Entry*> valid_ GUARDED_BY(mutex_);
  std::map<Identity, Launcher> launchers_ GUARDED_BY(mutex_);
  size_t graph_nodes_ GUARDED_BY(mutex_) = 0;
  /// The kernels of graphs' nodes, less their sizes.
  std::map<std::pair<const void*, const Place*>, Work> code_ GUARDED_BY(mutex_);
  /// The first function that each context launched under a plain name.
  std::map<std::pair<const KnownKernel*, const Place*>, const void*> first_functions_
      GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
