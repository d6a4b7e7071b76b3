// CUPTI serves one profiler at a time. When we are preloaded, another one in the process, such as
// torch.profiler, reaches these functions before CUPTI's own: we step aside, then pass the call on.

#include <dlfcn.h>

#include <initializer_list>

#include "entry/export.h"
#include "entry/lifetime.h"

namespace {

/// RTLD_NEXT misses a CUPTI that was loaded locally, as a Python extension's is. So the function
/// is looked for among the caller's own dependencies first.
void* find_real(const char* name, const void* caller) {
  Dl_info from{};
  void* library =
      dladdr(caller, &from) != 0 ? dlopen(from.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* real = library != nullptr ? dlsym(library, name) : nullptr;
  if (library != nullptr) dlclose(library);
  if (real == nullptr || gpuprofile::capture::is_ours(real)) real = dlsym(RTLD_NEXT, name);
  // After a tail call, the return address is not in the library that called us.
  for (const char* cupti : {"libcupti.so.13", "libcupti.so.12"}) {
    library = real == nullptr ? dlopen(cupti, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library != nullptr) real = dlsym(library, name);
  }
  return real;
}

template <class... Arguments>
int pass_on(const char* name, const void* caller, Arguments... arguments) {
  constexpr int not_initialized = 15;
  void* real = find_real(name, caller);
  if (real == nullptr) return not_initialized;
  gpuprofile::capture::yield_cupti();
  return reinterpret_cast<int (*)(Arguments...)>(real)(arguments...);
}

int then_resume(int result) {
  if (result == 0) gpuprofile::capture::resume_cupti();
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA chose these names.

GPUPROFILE_EXPORT int cuptiSubscribe(void* subscriber, void* callback, void* user) {
  return pass_on(__func__, __builtin_return_address(0), subscriber, callback, user);
}

GPUPROFILE_EXPORT int cuptiSubscribe_v2(void* subscriber, void* callback, void* user, void* more) {
  return pass_on(__func__, __builtin_return_address(0), subscriber, callback, user, more);
}

GPUPROFILE_EXPORT int cuptiActivityRegisterCallbacks(void* wanted, void* done) {
  return pass_on(__func__, __builtin_return_address(0), wanted, done);
}

GPUPROFILE_EXPORT int cuptiActivityRegisterTimestampCallback(void* clock) {
  return pass_on(__func__, __builtin_return_address(0), clock);
}

GPUPROFILE_EXPORT int cuptiUnsubscribe(void* subscriber) {
  return then_resume(pass_on(__func__, __builtin_return_address(0), subscriber));
}

GPUPROFILE_EXPORT int cuptiFinalize() {
  return then_resume(pass_on(__func__, __builtin_return_address(0)));
}

// NOLINTEND(readability-identifier-naming)
