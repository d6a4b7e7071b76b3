// Stands in for dlsym, as libraries that share out a GPU do.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" void* dlsym(void* handle, const char* name) noexcept {
#ifdef __x86_64__
  void* real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
#else
  void* real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
#endif
  if (std::strcmp(name, "launch_by_dlsym") == 0) std::puts("asked 1");
  return reinterpret_cast<decltype(&dlsym)>(real)(handle, name);
}
