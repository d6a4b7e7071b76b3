// From a launch's handle to its Launcher.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <tuple>

#include "base/mutex.h"
#include "capture/sampling/launcher.h"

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

  static size_t slot_of(const Key& key);
  Found find_recent(const Key& key) const;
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
