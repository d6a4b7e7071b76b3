// What each GPU did as a whole, from the `sample` lines of PM sampling.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/by_name.h"
#include "model/processes.h"
#include "text/units.h"

namespace gpuprofile::tool {

struct SampledCounter {
  std::string name;
  std::string unit;
  /// Of an amount, such as bytes. Then `mean` and `peak` are for one second.
  std::optional<double> total;
  /// Over time.
  double mean = 0;
  /// In any one sample.
  double peak = 0;
};

struct SampledDevice {
  const ProcessSummary* process = nullptr;
  int64_t device = 0;
  int64_t samples = 0;
  /// The time that they cover.
  Total span_ns = 0;
  std::vector<SampledCounter> counters;
};

class SampleTotals {
 public:
  void add(ProcessId process, const Sample& sample);
  void add(ProcessId process, const Counter& counter);

  /// In the order of the processes.
  std::vector<SampledDevice> devices(const Processes& processes) const;

 private:
  /// Keeps both ways of combining, since the `counter` line that picks one may come last.
  struct Sums {
    long double sum = 0;
    long double sum_by_time = 0;
    long double span_ns = 0;
    double peak = 0;
    double peak_per_ns = 0;
  };
  struct Tally {
    int64_t samples = 0;
    Total span_ns = 0;
    ByName<Sums> sums;
  };

  SampledCounter summarised(ProcessId process, const std::string& name, const Sums& sums) const;

  std::map<ProcessId, std::map<int64_t, Tally>> tallies_;
  std::map<std::pair<ProcessId, std::string>, Counter> definitions_;
};

}  // namespace gpuprofile::tool
