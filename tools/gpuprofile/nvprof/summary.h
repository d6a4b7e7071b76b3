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
  std::map<std::string, Durations> by_name_;
};

}  // namespace gpuprofile::tool::nvprof
