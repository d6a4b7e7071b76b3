// Puts work that arrives in the order of its start back into the order of its launch.
#pragma once

#include <map>

#include "analysis/timeline/steps.h"

namespace gpuprofile::tool {

class LaunchOrder {
 public:
  /// Work that more than this many others overtake comes out late.
  static constexpr size_t max_waiting = 16'384;

  /// `position` counts the launches from 0, and may wrap. Gives `steps` all that is now due.
  void add(uint32_t position, const Event& work, const Gap& gap, StepWalk& steps) {
    const auto ahead = static_cast<int32_t>(position - static_cast<uint32_t>(next_));
    if (ahead > 0) {
      waiting_.try_emplace(next_ + ahead, work, gap);
    } else {
      if (ahead == 0) ++next_;
      steps.add(work, gap);
    }
    release(max_waiting, steps);
  }

  void finish(StepWalk& steps) { release(0, steps); }

 private:
  void release(size_t most_left, StepWalk& steps) {
    while (!waiting_.empty() && (waiting_.begin()->first == next_ || waiting_.size() > most_left)) {
      const auto due = waiting_.extract(waiting_.begin());
      next_ = due.key() + 1;
      steps.add(due.mapped().first, due.mapped().second);
    }
  }

  int64_t next_ = 0;
  std::map<int64_t, std::pair<Event, Gap>> waiting_;
};

}  // namespace gpuprofile::tool
