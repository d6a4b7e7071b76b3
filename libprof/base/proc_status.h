// What the kernel tells of a process or a thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpuprofile {

struct ProcStatus {
  std::string name;
  bool has_ended = false;
  /// Since the machine started.
  int64_t start_ticks = 0;
};

/// `folder` is such as "/proc/42" or "/proc/self/task/43".
std::optional<ProcStatus> read_proc_status(const std::string& folder);

}  // namespace gpuprofile
