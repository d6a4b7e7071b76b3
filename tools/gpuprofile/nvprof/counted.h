// The tables of --metrics and --events.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/launch_row.h"
#include "nvprof/request.h"

namespace gpuprofile::tool::nvprof {

/// The counted launches of one process.
class Counted {
 public:
  explicit Counted(const Request& request) : request_(request) {}

  void add(const Counter& counter) { units_[counter.name] = counter.unit; }
  void add(const LaunchRow& row);
  /// `remark` makes a line such as "==42== Metric result:".
  void print(const Print& out, const Print& remark) const;

 private:
  struct Figures {
    int64_t launches = 0;
    double min = 0;
    double max = 0;
    /// The wider type keeps counts exact up to 2^64.
    long double sum = 0;
  };

  struct OfKernel {
    int64_t invocations = 0;
    /// By the counter's name.
    std::map<std::string, Figures> counters;
  };

  bool is_in_scope(const LaunchRow& row, OfKernel& kernel) const;
  std::vector<std::string> collected(const std::vector<std::string>& names) const;
  std::string value_text(const std::string& name, long double value) const;
  void print_totals(const Print& out, const std::vector<std::string>& names, bool are_events) const;
  void print_launches(const Print& out) const;

  const Request& request_;
  std::map<std::string, std::string> units_;
  /// By device, and then by kernel.
  std::map<std::pair<OptionalInt, std::string>, std::map<std::string, OfKernel>> devices_;
  /// For --print-gpu-trace: the cells of each launch.
  std::vector<std::vector<std::string>> launches_;
};

}  // namespace gpuprofile::tool::nvprof
