// For the functions that exports.map lists.
#pragma once

#include <dlfcn.h>

#define GPUPROFILE_EXPORT extern "C" [[gnu::visibility("default")]]

namespace gpuprofile::capture {

/// Whether the address lies in this library.
inline bool is_ours(const void* address) {
  Dl_info self{};
  Dl_info other{};
  dladdr(reinterpret_cast<void*>(&is_ours), &self);
  return dladdr(address, &other) != 0 && other.dli_fbase == self.dli_fbase;
}

}  // namespace gpuprofile::capture
