// What the kernel tells of a process or a thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.h"

namespace gpuprofile {

struct ProcStatus {
  std::string name;
  bool has_ended = false;
  /// Since the machine started.
  int64_t start_ticks = 0;
};

/// `folder` is such as "/proc/42" or "/proc/self/task/43".
inline std::optional<ProcStatus> read_proc_status(const std::string& folder) {
  const std::string text = read_start_of(folder + "/stat", 4096);
  // "PID (NAME) STATE ...", where the name may hold anything.
  const size_t name_start = text.find('(') + 1;
  const size_t name_end = text.rfind(") ");
  if (name_end == std::string::npos) return {};
  std::string_view rest = std::string_view(text).substr(name_end + 2);
  ProcStatus status{.name = text.substr(name_start, name_end - name_start),
                    .has_ended = rest.starts_with('Z')};
  constexpr int fields_before_start = 19;
  for (int field = 0; field < fields_before_start; ++field) rest.remove_prefix(rest.find(' ') + 1);
  status.start_ticks = parse_natural(rest.substr(0, rest.find(' '))).value_or(0);
  return status;
}

}  // namespace gpuprofile
