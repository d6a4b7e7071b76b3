// For programs that link the driver, and so never look its functions up.

#include <atomic>

#include "cupti/sampling/interceptor.h"
#include "entry/export.h"
#include "entry/lookups.h"

namespace {

using gpuprofile::cupti::AnyFunction;
using gpuprofile::cupti::Word;

int lacks_driver(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word) {
  constexpr int not_found = 500;
  return not_found;
}

[[gnu::noinline]] AnyFunction* find(std::atomic<AnyFunction*>& known, const char* name) {
  if (known == nullptr) known = reinterpret_cast<AnyFunction*>(gpuprofile::capture::driver_function(name));
  return known != nullptr ? known.load() : lacks_driver;
}

}  // namespace

#define DRIVER_FUNCTION(name)                                                                     \
  GPUPROFILE_EXPORT int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h,      \
                             Word i, Word j, Word k) {                                            \
    static constinit std::atomic<AnyFunction*> known;                                             \
    return find(known, #name)(a, b, c, d, e, f, g, h, i, j, k);                                   \
  }

// CMakeLists.txt makes this list from CUPTI's header.
#include "driver_exports.inc"
