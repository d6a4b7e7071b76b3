// How busy a process kept its devices, in equal columns of time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "html/tracks.h"
#include "model/intervals.h"

namespace gpuprofile::tool::html {

struct Columns {
  int64_t from_ns = 0;
  int64_t width_ns = 1;
  size_t count = 0;

  /// No more than `most`, which together reach at least to `to_ns`.
  static Columns between(int64_t from_ns, int64_t to_ns, int64_t most) {
    const int64_t length_ns = std::max<int64_t>(to_ns - from_ns, 1);
    const int64_t width_ns = (length_ns + most - 1) / most;
    return {from_ns, width_ns, static_cast<size_t>((length_ns + width_ns - 1) / width_ns)};
  }
  int64_t to_ns() const { return from_ns + (width_ns * static_cast<int64_t>(count)); }
};

/// Work that overlaps on a device counts once.
class Activity {
 public:
  Activity() = default;
  explicit Activity(Columns columns) : columns_(columns), busy_ns_(columns.count) {}

  /// By their starts.
  void add(int64_t device, const Span& work) {
    const Stretch added = work_[device].add(work.start_ns, work.end_ns());
    fill(static_cast<int64_t>(added.from), static_cast<int64_t>(added.to), 1);
  }

  /// For work of which only the busy time is known.
  void spread(int64_t device, const Span& interval) {
    work_.try_emplace(device);
    if (interval.length_ns == 0) return;
    fill(interval.start_ns, interval.end_ns(),
         interval.value / static_cast<double>(interval.length_ns));
  }

  /// For each column, the mean over `devices`, from 0 to 100. Any work at all gives at least 1.
  std::vector<int64_t> percents(size_t devices) const {
    const double full_ns = static_cast<double>(columns_.width_ns) * static_cast<double>(devices);
    std::vector<int64_t> list;
    list.reserve(busy_ns_.size());
    for (const double ns : busy_ns_)
      list.push_back(ns > 0 ? std::clamp<int64_t>(std::llround(100 * ns / full_ns), 1, 100) : 0);
    return list;
  }

  size_t devices() const { return work_.size(); }

 private:
  void fill(int64_t from_ns, int64_t to_ns, double share) {
    from_ns = std::max(from_ns, columns_.from_ns);
    to_ns = std::min(to_ns, columns_.to_ns());
    while (from_ns < to_ns) {
      const int64_t column = (from_ns - columns_.from_ns) / columns_.width_ns;
      const int64_t edge_ns =
          std::min(to_ns, columns_.from_ns + ((column + 1) * columns_.width_ns));
      busy_ns_.at(column) += static_cast<double>(edge_ns - from_ns) * share;
      from_ns = edge_ns;
    }
  }

  Columns columns_;
  std::vector<double> busy_ns_;
  std::map<int64_t, IntervalUnion> work_;
};

}  // namespace gpuprofile::tool::html
