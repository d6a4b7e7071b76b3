// Calls that were not counted, where only their records will show which kernels they ran.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>

#include "base/mutex.h"
#include "record/kinds.h"

namespace gpuprofile::capture {

/// By correlation id, and only the latest. Any thread may use it.
class RefusedCalls {
 public:
  void add(uint32_t call, Uncounted why) {
    const Lock lock(mutex_);
    if (reasons_.insert_or_assign(call, why).second) order_.push_back(call);
    if (order_.size() <= max_calls) return;
    reasons_.erase(order_.front());
    order_.pop_front();
  }

  /// For an id that has come round again.
  void forget(uint32_t call) {
    const Lock lock(mutex_);
    if (const auto found = reasons_.find(call); found != reasons_.end()) found->second = {};
  }

  /// None if it was not refused.
  Uncounted reason(uint32_t call) {
    const Lock lock(mutex_);
    const auto found = reasons_.find(call);
    return found == reasons_.end() ? Uncounted::none : found->second;
  }

 private:
  static constexpr size_t max_calls = 1U << 16U;

  Mutex mutex_;
  std::unordered_map<uint32_t, Uncounted> reasons_ GUARDED_BY(mutex_);
  std::deque<uint32_t> order_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
