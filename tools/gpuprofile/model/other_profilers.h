// Processes that are known from another profiler's file.
#pragma once

#include <string_view>

#include "model/processes.h"

namespace gpuprofile::tool {

namespace profilers {
inline constexpr std::string_view torch = "torch.profiler";
inline constexpr std::string_view nsys = "nsys";
inline constexpr std::string_view ncu = "ncu";
/// The only setting of such a process.
inline constexpr std::string_view key = "profiler";
}  // namespace profilers

inline Process recorded_by(std::string_view profiler, Process process = {}) {
  process.settings = {{std::string(profilers::key), std::string(profiler)}};
  return process;
}

/// Empty for a process that is known from a log, or from an older tool's table.
inline std::string_view profiler_of(const Process& process) {
  for (const auto& [name, value] : process.settings) {
    if (name == profilers::key) return value;
  }
  return {};
}

/// Empty unless it recorded them all.
inline std::string_view profiler_of(const Processes& processes) {
  const auto& all = processes.all();
  const std::string_view first = all.empty() ? "" : profiler_of(all.front().process);
  const auto differs = [&](const auto& each) { return profiler_of(each.process) != first; };
  return processes.any(differs) ? "" : first;
}

}  // namespace gpuprofile::tool
