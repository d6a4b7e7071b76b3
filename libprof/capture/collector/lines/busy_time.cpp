#include "capture/collector/lines/busy_time.h"

#include <algorithm>

namespace gpuprofile::capture {

void BusyTime::add(int64_t start_ns, int64_t end_ns) { open_.emplace_back(start_ns, end_ns); }

void BusyTime::settle(int64_t until_ns) {
  if (!std::ranges::is_sorted(open_)) std::ranges::sort(open_);
  for (const auto& [start_ns, end_ns] : open_) {
    if (start_ns >= until_ns) break;
    if (settled_.end_ns == 0) settled_.start_ns = settled_.end_ns = start_ns;
    const int64_t from_ns = std::max(start_ns, settled_.end_ns);
    const int64_t to_ns = std::min(end_ns, until_ns);
    if (end_ns <= until_ns) all_work_ns_ += end_ns - start_ns;
    if (to_ns <= from_ns) continue;
    all_busy_ns_ += to_ns - from_ns;
    settled_.busy_ns += to_ns - from_ns;
    settled_.end_ns = to_ns;
  }
  std::erase_if(open_, [&](const auto& work) { return work.second <= until_ns; });
}

double BusyTime::unhidden_share() const {
  return all_work_ns_ > all_busy_ns_
             ? static_cast<double>(all_busy_ns_) / static_cast<double>(all_work_ns_)
             : 1;
}

BusyTime::Stretch BusyTime::take() {
  return std::exchange(settled_, {.start_ns = settled_.end_ns, .end_ns = settled_.end_ns});
}

}  // namespace gpuprofile::capture
