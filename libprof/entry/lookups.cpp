#include "entry/lookups.h"

#include <dlfcn.h>

#include <atomic>
#include <cctype>
#include <cstdlib>
#include <string_view>

#include "cupti/sampling/interceptor.h"
#include "entry/export.h"
#include "entry/other_profilers.h"
#include "entry/other_tools.h"
#include "settings/settings.h"

namespace gpuprofile::capture {
namespace {

struct Lookups {
  std::atomic<bool> any_stood_in;
  /// The program has a function of the driver's itself, as profiling was off when it asked.
  std::atomic<bool> any_missed;
  std::atomic<bool> stopped;
};
constinit Lookups lookups;

bool is_drivers(std::string_view name) { return name.size() > 2 && std::isupper(name[2]) != 0; }

void* loaded_driver() { return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD); }

bool wants_stand_ins() {
  return !lookups.stopped && profiling_is_on() && names_us(getenv("CUDA_INJECTION64_PATH"));
}

/// With no driver in the process, our export of one of its functions must not be found.
void* look_past_us(void* /*handle*/, const char* name) noexcept {
  return real_dlsym()(RTLD_NEXT, name);
}

void* look_up_for_program(void* handle, const char* name) noexcept {
  void* found = real_dlsym()(handle, name);
  if (found == nullptr) return nullptr;
  if (!is_drivers(name)) {
    found = stand_in_for_cupti(name, found);
  } else if (is_ours(found)) {
    if (loaded_driver() == nullptr) return look_past_us(handle, name);
  } else if (void* driver = loaded_driver()) {
    // Other libraries have such names too.
    const bool is_the_drivers = real_dlsym()(driver, name) == found;
    const bool wanted = wants_stand_ins();
    if (is_the_drivers && wanted) found = cupti::stand_in_for(name, found);
    if (is_the_drivers) (wanted ? lookups.any_stood_in : lookups.any_missed) = true;
    dlclose(driver);
  }
  // Programs ask this whether the lookup has failed.
  dlerror();
  return found;
}

}  // namespace

Dlsym* answerer_of(void* handle, const char* name, const void* caller) noexcept {
  const bool concerns_us = is_drivers(name) || std::string_view(name).starts_with("cupti");
  if (!concerns_us || handle == RTLD_NEXT || is_ours(caller)) return real_dlsym();
  if (handle == RTLD_DEFAULT && !is_ours(real_dlsym()(handle, name))) return real_dlsym();
  return look_up_for_program;
}

bool calls_are_intercepted() {
  // A library that was opened with RTLD_DEEPBIND finds the C library's dlsym, and leaves no trace.
  const bool links_driver = real_dlsym()(RTLD_NEXT, "cuInit") != nullptr;
  dlerror();
  return !lookups.any_missed && (lookups.any_stood_in || links_driver);
}

void stop_standing_in() { lookups.stopped = true; }

void* driver_function(const char* name) {
  void* real = real_dlsym()(RTLD_NEXT, name);
  // As a Python extension's is, it may have been loaded locally.
  if (void* driver = real == nullptr ? loaded_driver() : nullptr) real = real_dlsym()(driver, name);
  dlerror();
  return real != nullptr ? cupti::stand_in_for(name, real) : nullptr;
}

}  // namespace gpuprofile::capture
