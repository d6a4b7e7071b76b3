#include "entry/lookups.h"

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <string_view>

#include "cupti/sampling/interceptor.h"
#include "entry/export.h"
#include "entry/other_profilers.h"
#include "entry/other_tools.h"
#include "entry/redirects.h"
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

bool wants_stand_ins() {
  return !lookups.stopped && profiling_is_on() && names_us(getenv("CUDA_INJECTION64_PATH"));
}

/// Null if the driver is not loaded. As a Python extension's is, it may have been loaded locally.
void* function_of_driver(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  void* found = real_dlsym()(driver, name);
  dlclose(driver);
  return found;
}

void* look_up_for_program(void* handle, const char* name) noexcept {
  void* found = real_dlsym()(handle, name);
  if (found == nullptr) return nullptr;
  if (!is_drivers(name)) {
    if (void* instead = cupti_stand_in(name, found)) found = instead;
  } else if (function_of_driver(name) == found) {
    const bool wanted = wants_stand_ins();
    if (wanted) found = cupti::stand_in_for(name, found);
    (wanted ? lookups.any_stood_in : lookups.any_missed) = true;
  }
  // Programs ask this whether the lookup has failed.
  dlerror();
  return found;
}

}  // namespace

bool is_drivers(std::string_view name) {
  return name.size() > 2 && name[2] >= 'A' && name[2] <= 'Z';
}

Dlsym* answerer_of(void* handle, const char* name, const void* caller) noexcept {
  const bool concerns_us = is_drivers(name) || std::string_view(name).starts_with("cupti");
  // UCX looks up the functions that allocate, to patch their code.
  const bool may_patch = std::string_view(name).starts_with("cuMem") &&
                         !std::string_view(name).starts_with("cuMemcpy") &&
                         !std::string_view(name).starts_with("cuMemset");
  if (!concerns_us || may_patch || handle == RTLD_NEXT || is_ours(caller)) return real_dlsym();
  // Then it may be among the caller's own dependencies, which only the real one searches.
  if (handle == RTLD_DEFAULT && real_dlsym()(handle, name) == nullptr) return real_dlsym();
  return look_up_for_program;
}

void* driver_stand_in(const char* name, void* bound) {
  if (!wants_stand_ins()) return nullptr;
  void* real = bound != nullptr ? bound : real_dlsym()(RTLD_DEFAULT, name);
  if (real == nullptr) real = function_of_driver(name);
  void* instead = real != nullptr ? cupti::stand_in_for(name, real) : nullptr;
  return instead != real ? instead : nullptr;
}

bool calls_are_intercepted() {
  // A library that was opened with RTLD_DEEPBIND finds the C library's dlsym, and leaves no trace.
  return !lookups.any_missed && (lookups.any_stood_in || has_redirected_driver());
}

void stop_standing_in() { lookups.stopped = true; }

}  // namespace gpuprofile::capture
