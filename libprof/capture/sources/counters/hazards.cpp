#include "capture/sources/counters/hazards.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "names/roles.h"

namespace gpuprofile::capture {
namespace {

/// Kernels with these in their names may talk to other GPUs while they compute.
constexpr std::array further_words{"deep_ep", "cross_device", "multimem", "userbuffers"};

/// A kernel that watches memory for a change mostly says so in the type of a parameter. That memory
/// may be anywhere: the driver does not know the heap's, and another stream can write the GPU's.
constexpr std::array watching_types{"volatile*", "volatile&", "::atomic<", "::atomic_ref<",
                                    "::atomic_flag"};
/// Weaker signs, which count only for a kernel that is given managed memory.
constexpr std::array watching_words{"volatile", "atomic"};

bool has_library_word(std::string_view name) {
  return role_of(name) != Role::compute ||
         std::ranges::any_of(further_words, [&](auto word) { return has_word(name, word); });
}

}  // namespace

bool may_communicate(const Candidate& launch, const cupti::GpuContext& context) {
  const KnownKernel& kernel = *launch.kernel;
  return launch.request.cooperative || has_library_word(kernel.mangled) ||
         has_any(kernel.signature, watching_types) ||
         context.reaches_outside(launch.request, has_any(kernel.signature, watching_words));
}

}  // namespace gpuprofile::capture
