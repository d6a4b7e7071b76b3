// Which of PyTorch's operators a native stack is in, from the symbols of libtorch_cpu.so.
#pragma once

#include <map>
#include <set>
#include <string>

#include "symbols/launch_sites.h"

namespace gpuprofile::tool {

class TorchOperators {
 public:
  TorchOperators(const StackTable& stacks, const LaunchSites& files)
      : stacks_(stacks), files_(files) {}

  /// The innermost, such as "aten::mm". Empty if there is none, or the file that ran is not here.
  std::string in_stack(int64_t stack);

 private:
  std::string at_address(const ObjectFile& file, int64_t offset);
  /// PyTorch's own list of its operators' names, without "aten::".
  const std::set<std::string_view>& names_in(const ObjectFile& file);

  const StackTable& stacks_;
  const LaunchSites& files_;
  /// By the frame's id.
  std::map<int64_t, std::string> known_;
  std::map<const ObjectFile*, std::set<std::string_view>> names_;
};

}  // namespace gpuprofile::tool
