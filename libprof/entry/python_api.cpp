// What the Python package calls, through ctypes.

#include <atomic>
#include <exception>
#include <utility>

#include "entry/export.h"
#include "entry/lifetime.h"

namespace {

using gpuprofile::cupti::Annotation;

/// Above any id that we give a range of NVTX's.
constinit std::atomic<uint64_t> last_range_id = uint64_t{1} << 62U;

}  // namespace

/// Starts a profile, with these variables laid over the process's own. Returns false if it cannot,
/// and has then called `refuse` with the reason.
GPUPROFILE_EXPORT bool gpuprofile_attach(const char* const* names, const char* const* values,
                                         size_t count, void (*refuse)(const char* why)) {
  try {
    gpuprofile::Environment variables;
    for (size_t i = 0; i < count; ++i) variables[names[i]] = values[i];
    gpuprofile::capture::attach(std::move(variables));
    return true;
  } catch (const std::exception& error) {
    refuse(error.what());
    return false;
  }
}

GPUPROFILE_EXPORT void gpuprofile_detach() { gpuprofile::capture::detach(); }

/// Ranges have ids, and are not pushed, so that those of coroutines and generators may overlap.
GPUPROFILE_EXPORT uint64_t gpuprofile_start_range(const char* name) {
  const uint64_t id = ++last_range_id;
  gpuprofile::capture::annotate({.kind = Annotation::Kind::open, .key = {.id = id}, .name = name});
  return id;
}

GPUPROFILE_EXPORT void gpuprofile_end_range(uint64_t id) {
  gpuprofile::capture::annotate({.kind = Annotation::Kind::close, .key = {.id = id}});
}
