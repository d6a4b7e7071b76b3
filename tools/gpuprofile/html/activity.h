// How busy a process kept its devices, in equal columns of time.
#pragma once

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
};

/// Work that overlaps on a device counts once.
class Activity {
 public:
  Activity() = default;
  explicit Activity(Columns columns) : columns_(columns), busy_ns_(columns.count) {}

  /// By their starts, and within the columns.
  void add(int64_t device, const Span& work);
  /// For work of which only the busy time is known.
  void spread(int64_t device, const Span& interval);

  /// For each column, the mean over `devices`, from 0 to 100. Any work at all gives at least 1.
  std::vector<int64_t> percents(size_t devices) const;
  size_t devices() const { return work_.size(); }

 private:
  void fill(int64_t from_ns, int64_t to_ns, double share);

  Columns columns_;
  std::vector<double> busy_ns_;
  std::map<int64_t, IntervalUnion> work_;
};

}  // namespace gpuprofile::tool::html
