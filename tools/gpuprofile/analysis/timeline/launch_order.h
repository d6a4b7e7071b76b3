// Puts work that arrives in the order of its start back into the order of its launch.
#pragma once

#include <map>
#include <optional>

#include "analysis/timeline/gap_finder.h"

namespace gpuprofile::tool {

class LaunchOrder {
 public:
  /// Work that more than this many others overtake comes out late.
  static constexpr size_t max_waiting = 16'384;

  /// `position` counts the launches from 0, and may wrap. Calls `take(work, gap)` for all that is
  /// now due.
  void add(uint32_t position, const Event& work, const Gap* gap, auto&& take) {
    const auto ahead = static_cast<int32_t>(position - static_cast<uint32_t>(next_));
    if (ahead > 0) {
      waiting_.try_emplace(next_ + ahead, work,
                           gap != nullptr ? std::optional(*gap) : std::nullopt);
    } else {
      if (ahead == 0) ++next_;
      take(work, gap);
    }
    release(max_waiting, take);
  }

  void finish(auto&& take) { release(0, take); }

 private:
  void release(size_t most_left, auto&& take) {
    while (!waiting_.empty() && (waiting_.begin()->first == next_ || waiting_.size() > most_left)) {
      const auto due = waiting_.extract(waiting_.begin());
      const auto& [work, gap] = due.mapped();
      next_ = due.key() + 1;
      take(work, gap ? &*gap : nullptr);
    }
  }

  int64_t next_ = 0;
  std::map<int64_t, std::pair<Event, std::optional<Gap>>> waiting_;
};

}  // namespace gpuprofile::tool
