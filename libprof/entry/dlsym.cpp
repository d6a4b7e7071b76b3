// What RTLD_NEXT and RTLD_DEFAULT mean depends on who calls dlsym, and the C library tells that by
// the return address. So this file is compiled to jump there, and never with a sanitizer, whose own
// start-up calls it. It uses no std::atomic, whose functions may have been compiled with one.

#include <dlfcn.h>

#include "entry/export.h"
#include "entry/lookups.h"

namespace gpuprofile::capture {
namespace {

using Hook = void() noexcept;
constinit Hook* after_loading = nullptr;

Dlsym* libc_dlsym() {
#ifdef __x86_64__
  constexpr const char* first_version = "GLIBC_2.2.5";
#else
  constexpr const char* first_version = "GLIBC_2.17";
#endif
  return reinterpret_cast<Dlsym*>(dlvsym(RTLD_NEXT, "dlsym", first_version));
}

void* look_up(void* handle, const char* name) noexcept {
  auto* const hook = __atomic_load_n(&after_loading, __ATOMIC_RELAXED);
  // An allocator that is starting asks with these, and must not be made to allocate.
  if (hook != nullptr && handle != RTLD_NEXT && handle != RTLD_DEFAULT) hook();
  const bool is_cuda = name[0] == 'c' && name[1] == 'u';
  return (is_cuda ? answerer_of(handle, name, __builtin_return_address(0)) : real_dlsym())(handle,
                                                                                           name);
}

}  // namespace

Dlsym* real_dlsym() noexcept {
  static constinit Dlsym* real = nullptr;
  Dlsym* found = __atomic_load_n(&real, __ATOMIC_RELAXED);
  if (found == nullptr) {
    found = reinterpret_cast<Dlsym*>(libc_dlsym()(RTLD_NEXT, "dlsym"));
    __atomic_store_n(&real, found, __ATOMIC_RELAXED);
  }
  return found;
}

void set_after_loading(void (*hook)() noexcept) noexcept {
  __atomic_store_n(&after_loading, hook, __ATOMIC_RELAXED);
}

void* dlsym_stand_in() {
  const bool has_no_other =
      real_dlsym()(RTLD_DEFAULT, "dlsym") == reinterpret_cast<void*>(real_dlsym());
  return has_no_other ? reinterpret_cast<void*>(look_up) : nullptr;
}

}  // namespace gpuprofile::capture

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
GPUPROFILE_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  return gpuprofile::capture::look_up(handle, name);
}
