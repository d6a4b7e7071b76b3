// The library's exported functions: how it starts, and how it learns that the process ends.
// Until CUDA or NVTX calls in, nothing runs but its constructor and destructor.

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "entry/export.h"
#include "entry/lifetime.h"
#include "entry/nccl_plugin.h"
#include "entry/other_tools.h"
#include "entry/redirects.h"
#include "settings/settings.h"

namespace {

/// A setuid program would write wherever its caller's environment said.
bool is_privileged() { return getauxval(AT_SECURE) != 0; }

/// The system call is made directly because looking up the C library's `_exit` is not safe in a
/// signal handler or a vfork child.
[[noreturn]] void end_at_once(int status) {
  gpuprofile::capture::end_profiling();
  while (true) syscall(SYS_exit_group, status);
}

/// Null unless we were preloaded, and so stand in front of the C library.
const char* preloaded_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&is_privileged), &self);
  return gpuprofile::capture::is_ours(dlsym(RTLD_DEFAULT, "_Exit")) ? self.dli_fname : nullptr;
}

constexpr std::array injection_variables{"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"};

/// Has the driver and NVTX call us when, and only if, the program starts them. When they are what
/// loads us, other threads are running and the environment must be left alone.
[[gnu::constructor]] void point_injection_here() {
  const char* path = preloaded_path();
  if (path == nullptr || is_privileged()) return;
  gpuprofile::capture::drop_parents_nccl_variable();
  if (gpuprofile::capture::is_under_ncu()) {
    // It refuses to run while these name another tool, and our parent's copy of us has set them.
    for (const char* variable : injection_variables) {
      if (gpuprofile::capture::names_us(getenv(variable))) unsetenv(variable);
    }
    return;
  }
  // The program may change folder before it starts CUDA.
  char* absolute = path[0] == '/' ? nullptr : realpath(path, nullptr);
  for (const char* variable : injection_variables) {
    setenv(variable, absolute != nullptr ? absolute : path, 0);
  }
  const bool is_on = gpuprofile::profiling_is_on();
  if (is_on) gpuprofile::capture::reserve_nccl_variable(absolute != nullptr ? absolute : path);
  free(absolute);
  // A program that links the driver or CUPTI may use either before CUDA starts.
  if (is_on) gpuprofile::capture::begin_redirecting(true);
}

[[gnu::destructor]] void at_unload() { gpuprofile::capture::explain_missing_log(); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): others chose these
// names.

GPUPROFILE_EXPORT int InitializeInjection() {
  if (!is_privileged()) gpuprofile::capture::start_profiling(preloaded_path() != nullptr);
  return 1;
}

/// Called once for each shared object that uses NVTX. Returning 0 leaves its NVTX switched off.
GPUPROFILE_EXPORT int InitializeInjectionNvtx2(void* get_export_table) {
  return !is_privileged() && gpuprofile::capture::serve_ranges(get_export_table) ? 1 : 0;
}

/// The same for each extension of NVTX that a shared object uses. NCCL ends ranges through one.
GPUPROFILE_EXPORT int InitializeInjectionNvtxExtension(void* module) {
  return !is_privileged() && gpuprofile::capture::serve_payloads(module) ? 1 : 0;
}

// These skip the exit handlers. Python's multiprocessing workers end this way.
GPUPROFILE_EXPORT void _exit(int status) { end_at_once(status); }
GPUPROFILE_EXPORT void _Exit(int status) noexcept { end_at_once(status); }

/// Without this, a program built with AddressSanitizer refuses to run under any preloaded library.
GPUPROFILE_EXPORT const char* __asan_default_options() { return "verify_asan_link_order=0"; }

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
