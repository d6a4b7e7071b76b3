// The table of --print-gpu-summary.
#pragma once

#include <map>
#include <string>

#include "format/launch_row.h"
#include "model/durations.h"
#include "nvprof/sheet.h"

namespace gpuprofile::tool::nvprof {

class ActivityTotals {
 public:
  void add(const LaunchRow& row);
  void print(const Print& out, Style style) const;

 private:
  struct Totals {
    int64_t calls = 0;
    Total total_ns = 0;
    int64_t min_ns = INT64_MAX;
    int64_t max_ns = 0;
  };

  std::map<std::string, Totals> by_name_;
};

}  // namespace gpuprofile::tool::nvprof
