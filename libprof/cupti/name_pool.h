// Copies of names whose originals may go away.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "base/mutex.h"

namespace gpuprofile::cupti {

/// Any thread may use it. Equal names get the same copy, which lasts as long as the pool.
class NamePool {
 public:
  explicit NamePool(size_t max_bytes) : room_bytes_(max_bytes) {}

  /// Once the pool is full, every new name becomes "(too many names)".
  const std::string& keep(std::string_view name) {
    constexpr size_t overhead_bytes = 64;
    const Lock lock(mutex_);
    if (const auto known = names_.find(name); known != names_.end()) return *known;
    if (name.size() + overhead_bytes > room_bytes_)
      return *names_.emplace("(too many names)").first;
    room_bytes_ -= name.size() + overhead_bytes;
    return *names_.emplace(name).first;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Mutex mutex_;
  std::unordered_set<std::string, Hash, std::equal_to<>> names_ GUARDED_BY(mutex_);
  size_t room_bytes_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::cupti
