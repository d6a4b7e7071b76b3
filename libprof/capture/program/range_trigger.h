// Opens the window while an NVTX range with a chosen name is open.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/glob.h"
#include "base/mutex.h"
#include "capture/control/window.h"
#include "cupti/nvtx.h"

namespace gpuprofile::capture {

/// Any thread may use it. It acts on the calling thread, so that the very next launch is traced.
class RangeTrigger {
 public:
  RangeTrigger(std::string glob, Window& window) : glob_(std::move(glob)), window_(window) {}

  void opened(int64_t thread, cupti::RangeKey key, std::string_view name) {
    const bool matches = glob_matches(glob_, name);
    const Lock lock(mutex_);
    if (key.id == 0) pushed_[{thread, key.domain}].push_back(matches);
    if (key.id != 0 && matches) started_.insert(key.id);
    if (matches) count(1);
  }

  void closed(int64_t thread, cupti::RangeKey key) {
    const Lock lock(mutex_);
    if (key.id != 0) {
      if (started_.erase(key.id) > 0) count(-1);
      return;
    }

    const auto stack = pushed_.find({thread, key.domain});
    if (stack == pushed_.end()) return;
    if (stack->second.back()) count(-1);
    stack->second.pop_back();
    if (stack->second.empty()) pushed_.erase(stack);
  }

 private:
  void count(int change) REQUIRES(mutex_) {
    open_ += change;
    window_.set_in_range(open_ > 0);
  }

  const std::string glob_;
  Window& window_;
  Mutex mutex_;
  /// For each thread and domain: whether each pushed range matches.
  std::map<std::pair<int64_t, const std::string*>, std::vector<bool>> pushed_ GUARDED_BY(mutex_);
  std::set<uint64_t> started_ GUARDED_BY(mutex_);
  int open_ GUARDED_BY(mutex_) = 0;
};

}  // namespace gpuprofile::capture
