// Whether a process's log holds as many kernels as its `end` line says.
#pragma once

#include <string>

#include "record/records.h"
#include "text/units.h"

namespace gpuprofile::tool {

class KernelCount {
 public:
  void add(const Record& record);

  /// How the two differ, to follow "the log" in a sentence. Empty if they agree, or if there is no
  /// count to compare with.
  std::string mismatch() const;

 private:
  Total found_ = 0;
  /// Of the `end` line.
  int64_t written_ = 0;
  int64_t lost_ = 0;
};

}  // namespace gpuprofile::tool
