// Stands in for functions of the C library when we were not preloaded.
#pragma once

#include <span>
#include <string_view>

namespace gpuprofile::capture {

struct Replacement {
  std::string_view name;
  void* function = nullptr;
};

/// Makes the shared objects that are loaded now, and the program, call these in place of the
/// functions that they import. It writes to their global offset tables, as the loader did.
void replace_imports(std::span<const Replacement> replacements);

}  // namespace gpuprofile::capture
