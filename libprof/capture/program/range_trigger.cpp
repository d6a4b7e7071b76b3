#include "capture/program/range_trigger.h"

#include "base/glob.h"

namespace gpuprofile::capture {

void RangeTrigger::opened(int64_t thread, cupti::RangeKey key, std::string_view name) {
  const bool matches = glob_matches(glob_, name);
  const Lock lock(mutex_);
  if (key.id == 0) pushed_[{thread, key.domain}].push_back(matches);
  if (key.id != 0 && matches) started_.insert(key.id);
  if (matches) count(1);
}

void RangeTrigger::closed(int64_t thread, cupti::RangeKey key) {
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

void RangeTrigger::count(int change) {
  open_ += change;
  window_.set_in_range(open_ > 0);
}

}  // namespace gpuprofile::capture
