#include "capture/sources/counters/hazards.h"

#include <array>

#include "base/text.h"

namespace gpuprofile::capture {
namespace {

/// A kernel that watches memory for a change mostly says so in the type of a parameter. That memory
/// may be anywhere: the driver does not know the heap's, and another stream can write the GPU's.
constexpr std::array watching_types{"volatile*", "volatile&", "::atomic<", "::atomic_ref<",
                                    "::atomic_flag"};
/// Weaker signs, which count only for a kernel that is given managed memory.
constexpr std::array watching_words{"volatile", "atomic"};

}  // namespace

bool may_communicate(const Candidate& launch, const cupti::GpuContext& context, bool named) {
  const KnownKernel& kernel = *launch.kernel;
  return launch.request.cooperative || kernel.communicates ||
         (!named && has_any(kernel.signature, watching_types)) ||
         context.reaches(
             launch.request,
             {.pinned = !named, .managed = !named && has_any(kernel.signature, watching_words)});
}

}  // namespace gpuprofile::capture
