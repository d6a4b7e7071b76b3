// Rows that wait on disk until their table's header can be written.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "model/spill/spill_file.h"

namespace gpuprofile::tool {

/// A table has a column for each counter, and the last row may bring a new one.
class RowSpool {
 public:
  /// `counters` is how many counters' cells the row has.
  void add(std::string_view row, size_t counters);

  /// In the order in which they came.
  void drain(const std::function<void(std::string_view row, size_t counters)>& take);

 private:
  struct Prefix {
    uint32_t bytes = 0;
    uint32_t counters = 0;
  };

  SpillFile file_;
};

}  // namespace gpuprofile::tool
