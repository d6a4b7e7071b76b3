// The time and bytes of each kind of copy, and of memsets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/by_name.h"
#include "model/durations.h"
#include "model/processes.h"
#include "record/records.h"

namespace gpuprofile::tool {

struct CopySummary {
  std::string name;
  Durations times;
  /// Empty if no line gave a size.
  std::optional<Total> bytes;
  /// Of the copies that have both a size and a time.
  Total rated_bytes = 0;
  Total rated_ns = 0;

  std::optional<double> bytes_per_second() const;
};

class CopyTotals {
 public:
  void add(ProcessId /*process*/, const Copy& copy) { add_transfer(copy, copy.bytes); }
  void add(ProcessId /*process*/, const Memset& memset) { add_transfer(memset, memset.bytes); }
  void add(ProcessId process, const Summary& summary);
  void merge(const CopyTotals& other);

  /// By total time, descending.
  std::vector<const CopySummary*> sorted() const { return by_total_time(copies_); }
  Total total_ns() const { return total_time_ns(copies_); }

 private:
  void add_transfer(const Operation& operation, OptionalInt bytes);

  ByName<CopySummary> copies_;
};

}  // namespace gpuprofile::tool
