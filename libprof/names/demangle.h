// LLVM's demangler, kept from harming the program. `__cxa_demangle` refuses names over 1,024
// bytes, which NVIDIA's own libraries have.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuprofile {

struct Demangled {
  std::string signature;
  /// With its scopes and template arguments, but no return type or parameters.
  std::string function;
};

/// Empty unless `mangled` is a C++ function's name of at most 128 KiB, with a signature of at most
/// a million parts.
std::optional<Demangled> demangle(std::string_view mangled);

}  // namespace gpuprofile
