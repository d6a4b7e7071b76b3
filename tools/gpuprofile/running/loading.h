// How the library gets into a program.
#pragma once

#include <array>
#include <string>

namespace gpuprofile::tool {

/// The CUDA driver and NVTX each load the library that one of these names.
inline constexpr std::array injection_variables = {"CUDA_INJECTION64_PATH",
                                                   "NVTX_INJECTION64_PATH"};
inline constexpr auto preload_variable = "LD_PRELOAD";

/// Absolute. Throws Refusal if the library is not where it is installed beside this program.
std::string library_path();

/// Sets all three variables in this process.
void load_library_into_children();

/// LD_PRELOAD splits at spaces and colons, and has no way to quote them.
inline bool can_be_preloaded(const std::string& path) {
  return path.find_first_of(" :") == std::string::npos;
}

}  // namespace gpuprofile::tool
