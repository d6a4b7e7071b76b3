// Changing which function a call to another library reaches. It writes to global offset tables, as
// the loader did.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace gpuprofile::capture {

/// The program, or a shared library.
struct LoadedObject {
  /// Empty for the program.
  std::string path;
  uintptr_t base = 0;
  /// The pages that the loader has made read-only.
  uintptr_t protected_from = 0;
  uintptr_t protected_to = 0;
  /// All of its segments.
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
};

std::vector<LoadedObject> loaded_objects();

/// How many objects have ever been loaded, and how many unloaded. It allocates nothing.
struct LoaderCounts {
  uint64_t loads = 0;
  uint64_t unloads = 0;
};
LoaderCounts loader_counts();

/// Is given the name of an imported function and what it is bound to, which is null before its
/// first call. Returns what to call instead, or null.
using Replacer = std::function<void*(const char* name, void* bound)>;
void replace_imports(const LoadedObject& object, const Replacer& replacer);

}  // namespace gpuprofile::capture
