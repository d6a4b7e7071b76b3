// The part of the logs that --rank, --kernel and the options of time choose.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "analysis/time_cut.h"
#include "base/glob.h"
#include "cli/command.h"

namespace gpuprofile::tool {

/// --rank and --kernel.
std::vector<Option> cut_options();

class Cut {
 public:
  /// Throws Refusal.
  explicit Cut(const Arguments& arguments);

  /// Is shown every record, since it learns ranks and signatures from them.
  bool keeps(std::string_view proc, const Record& record);

  TimeCut time;

 private:
  bool keeps_rank(int64_t rank) const;
  bool keeps_kernel(const Record& record);
  bool keeps_name(bool is_kernel, std::string_view name, std::string_view symbol);

  /// First and last of each run. Empty: all.
  std::vector<std::pair<int64_t, int64_t>> ranks_;
  std::optional<KernelFilter> kernels_;

  ByName<int64_t> rank_of_;
  ByName<std::string> signatures_;
};

}  // namespace gpuprofile::tool
