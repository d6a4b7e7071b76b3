// How some stretch of time divides among the origins that took it.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/durations.h"
#include "model/origins.h"

namespace gpuprofile::tool {

class OriginTimes {
 public:
  /// Further origins are in the total only.
  static constexpr size_t max_origins = 4096;

  struct Entry {
    OriginId origin{};
    int64_t ns = 0;
  };

  void add(OriginId origin, Total ns) {
    total_ns_ += ns;
    add_to_entry(origin, ns);
  }

  void merge(const OriginTimes& other) {
    total_ns_ += other.total_ns_;
    for (const auto& [origin, ns] : other.entries_) add_to_entry(origin, ns);
  }

  void clear() {
    entries_.clear();
    total_ns_ = 0;
  }

  /// In the order of their ids.
  std::span<const Entry> entries() const { return entries_; }
  Total total_ns() const { return total_ns_; }

 private:
  void add_to_entry(OriginId origin, Total ns) {
    if (ns == 0) return;
    auto found = std::ranges::lower_bound(entries_, origin, {}, &Entry::origin);
    if (found == entries_.end() || found->origin != origin)
      found = entries_.insert(found, {origin});
    found->ns = saturated(found->ns + ns);
    // Dropping the last in sorted order keeps the same ones whatever the order of the lines.
    if (entries_.size() > max_origins) entries_.pop_back();
  }

  std::vector<Entry> entries_;
  Total total_ns_ = 0;
};

}  // namespace gpuprofile::tool
