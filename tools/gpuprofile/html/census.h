// A bounded sample of when events happen, which tells how many any stretch of time holds.
#pragma once

#include <cstdint>
#include <vector>

#include "model/processes.h"

namespace gpuprofile::tool::html {

class Census {
 public:
  struct Entry {
    int64_t time_ns = 0;
    ProcessId process{};
    uint32_t lot = 0;
  };

  void add(ProcessId process, int64_t time_ns) {
    // Steps of the golden ratio are spread evenly, and fall in with no rhythm of the program's.
    lot_ += 0x9E37'79B9;
    if (!is_drawn(lot_)) return;
    entries_.push_back({time_ns, process, lot_});
    if (entries_.size() < max_entries) return;
    weight_ *= 2;
    std::erase_if(entries_, [&](const Entry& entry) { return !is_drawn(entry.lot); });
  }

  const std::vector<Entry>& entries() const { return entries_; }
  /// How many events each entry stands for.
  int64_t weight() const { return weight_; }

 private:
  static constexpr size_t max_entries = 400'000;

  bool is_drawn(uint32_t lot) const { return lot <= UINT32_MAX / weight_; }

  std::vector<Entry> entries_;
  int64_t weight_ = 1;
  uint32_t lot_ = 0;
};

}  // namespace gpuprofile::tool::html
