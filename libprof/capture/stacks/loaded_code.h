// Looking for a library that the program may have loaded.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <string_view>

namespace gpuprofile::capture {

/// Rises each time that the program loads a library.
uint64_t libraries_loaded();

/// A handle for `dlsym`, which also keeps the library loaded for good. Null unless one whose file's
/// name begins so is loaded already.
void* loaded_library(std::string_view name_start);

/// False if the library has no function of that name.
template <class Function>
bool look_up(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

}  // namespace gpuprofile::capture
