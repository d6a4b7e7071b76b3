// What each counter's name stands for, over all the runs of a report.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "model/by_name.h"
#include "model/processes.h"
#include "record/records.h"

namespace gpuprofile::tool {

/// Names match in any letter case.
class CounterMeanings {
 public:
  void add(ProcessId process, const Counter& counter);
  void add(ProcessId process, const Device& device) { chips_[process].insert(device.cc); }
  /// The process has a counted launch. Any other's `counter` lines may be those of PM sampling.
  void has_counted(ProcessId process) { counting_.insert(process); }
  void finish();

  /// Null if no `counter` line has that name.
  const Counter* find(std::string_view name) const;
  /// In lower case: the names that runs gave to different things, whose values cannot be combined.
  const std::set<std::string>& ambiguous() const { return ambiguous_; }

 private:
  /// How it combines, its unit and its expression.
  using Meaning = std::tuple<std::string, std::string, std::string>;
  using Uses = std::map<Meaning, std::set<ProcessId>>;

  bool disagree(const Uses& uses);

  ByName<Uses> uses_;
  std::map<ProcessId, std::set<std::string>> chips_;
  std::set<ProcessId> counting_;

  ByName<Counter> definitions_;
  std::set<std::string> ambiguous_;
};

}  // namespace gpuprofile::tool
