// The counted launches of each model of GPU apart. A kernel that ran on two models has one row in
// the report, but is under another roof on each.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analysis/study.h"

namespace gpuprofile::tool::html {

class GpuModels {
 public:
  void add(ProcessId process, const Record& record);
  /// Once, after the last record.
  void finish();

  /// By the model's name. Empty unless launches were counted on several.
  const std::map<std::string, Study>& studies() const { return studies_; }

 private:
  /// A damaged log may name any number. Launches on further ones are left out.
  static constexpr size_t max_models = 8;

  std::map<std::pair<ProcessId, int64_t>, Device> devices_;
  std::vector<std::pair<ProcessId, Counter>> counters_;
  std::map<std::string, Study> studies_;
};

}  // namespace gpuprofile::tool::html
