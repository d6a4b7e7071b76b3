// What RTLD_NEXT and RTLD_DEFAULT mean depends on who calls dlsym, and the C library tells that by
// the return address. So this file is compiled to jump there, and never with a sanitizer, whose own
// start-up calls it.

#include <dlfcn.h>

#include "entry/export.h"
#include "entry/lookups.h"

namespace gpuprofile::capture {

Dlsym* real_dlsym() noexcept {
#ifdef __x86_64__
  constexpr const char* first_version = "GLIBC_2.2.5";
#else
  constexpr const char* first_version = "GLIBC_2.17";
#endif
  // Not a std::atomic, whose functions another file may have compiled with a sanitizer.
  static constinit void* real = nullptr;
  void* found = __atomic_load_n(&real, __ATOMIC_RELAXED);
  if (found == nullptr) {
    found = dlvsym(RTLD_NEXT, "dlsym", first_version);
    __atomic_store_n(&real, found, __ATOMIC_RELAXED);
  }
  return reinterpret_cast<Dlsym*>(found);
}

void* look_up(void* handle, const char* name) noexcept {
  const bool is_nvidias = name[0] == 'c' && name[1] == 'u';
  return (is_nvidias ? answerer_of(handle, name, __builtin_return_address(0)) : real_dlsym())(handle, name);
}

}  // namespace gpuprofile::capture

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
GPUPROFILE_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  return gpuprofile::capture::look_up(handle, name);
}
