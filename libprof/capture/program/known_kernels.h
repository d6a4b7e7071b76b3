// Each kernel's names, and whether the user wants it, worked out once.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "base/glob.h"
#include "base/mutex.h"
#include "names/kernel_name.h"

namespace gpuprofile::capture {

struct KnownKernel : KernelName {
  bool traced = false;
  bool communicates = false;
  /// It is not mangled.
  bool has_plain_name = false;
  /// Counted only as far as the choice of launches for stacks needs.
  mutable std::atomic<int64_t> launches = 0;
};

/// Any thread may use it. Entries last as long as it does.
class KnownKernels {
 public:
  explicit KnownKernels(const KernelFilter& filter) : filter_(filter) {}

  const KnownKernel& find(std::string_view mangled);
  /// The same for a launching thread, which takes the lock only for a name that is new to it.
  const KnownKernel& find_launched(const char* mangled);

 private:
  static constinit inline std::atomic<uint64_t> last_serial_ = 0;

  /// Unlike its address, this is never that of an earlier session's table.
  const uint64_t serial_ = ++last_serial_;
  const KernelFilter& filter_;
  Mutex mutex_;
  std::unordered_map<std::string_view, std::unique_ptr<KnownKernel>> by_mangled_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
