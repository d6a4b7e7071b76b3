// Recognising NVIDIA's own profilers, which load themselves into a program as we do.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace gpuprofile::capture {

/// Whether an injection variable's value is a copy of this library.
inline bool names_us(const char* value) {
  return value != nullptr && std::string_view(value).ends_with("libgpuprofile.so");
}

/// In Nsight Compute itself, and in what it runs.
inline bool is_under_ncu() {
  return std::string_view(program_invocation_short_name) == "ncu" ||
         getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR") != nullptr ||
         getenv("NV_NSIGHT_INJECTION_PORT_BASE") != nullptr;
}

}  // namespace gpuprofile::capture
