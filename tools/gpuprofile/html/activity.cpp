#include "html/activity.h"

#include <algorithm>
#include <cmath>

namespace gpuprofile::tool::html {

void Activity::add(int64_t device, const Span& work) {
  const Stretch added = work_[device].add(work.start_ns, work.end_ns());
  fill(static_cast<int64_t>(added.from), static_cast<int64_t>(added.to), 1);
}

void Activity::spread(int64_t device, const Span& interval) {
  work_.try_emplace(device);
  if (interval.length_ns == 0) return;
  fill(interval.start_ns, interval.end_ns(),
       interval.value / static_cast<double>(interval.length_ns));
}

void Activity::fill(int64_t from_ns, int64_t to_ns, double share) {
  while (from_ns < to_ns) {
    const int64_t column = (from_ns - columns_.from_ns) / columns_.width_ns;
    const int64_t edge_ns = std::min(to_ns, columns_.from_ns + ((column + 1) * columns_.width_ns));
    busy_ns_.at(column) += static_cast<double>(edge_ns - from_ns) * share;
    from_ns = edge_ns;
  }
}

std::vector<int64_t> Activity::percents(size_t devices) const {
  const double full_ns = static_cast<double>(columns_.width_ns) * static_cast<double>(devices);
  std::vector<int64_t> list;
  list.reserve(busy_ns_.size());
  for (const double ns : busy_ns_)
    list.push_back(ns > 0 ? std::clamp<int64_t>(std::llround(100 * ns / full_ns), 1, 100) : 0);
  return list;
}

}  // namespace gpuprofile::tool::html
