#include "capture/counting/hazards.h"

#include <algorithm>
#include <array>

#include "settings/suggest.h"

namespace gpuprofile {
namespace {

/// Kernels of the libraries that talk to other GPUs have one of these in their names.
constexpr std::array library_words{"nccl",           "nvshmem",    "mscclpp",    "deep_ep",
                                   "allreduce",      "all_reduce", "allgather",  "all_gather",
                                   "reduce_scatter", "alltoall",   "all_to_all", "cross_device",
                                   "multimem",       "userbuffers"};

/// A kernel that watches memory for a change mostly says so in the type of a parameter. That memory
/// may be anywhere: the driver does not know the heap's, and another stream can write the GPU's.
constexpr std::array watching_types{"volatile*", "volatile&", "::atomic<", "::atomic_ref<",
                                    "::atomic_flag"};
/// Weaker signs, which count only for a kernel that is given managed memory.
constexpr std::array watching_words{"volatile", "atomic"};

bool has_any(std::string_view text, std::span<const char* const> words) {
  return std::ranges::any_of(
      words, [&](const char* word) { return text.find(word) != std::string_view::npos; });
}

/// As the "a" of all_reduce, 9allreduce, ringAllReduce and MPIAllReduce, but not of small_reduce.
bool starts_word(std::string_view name, size_t at) {
  const auto is_lower = [&](size_t i) {
    return i < name.size() && name[i] >= 'a' && name[i] <= 'z';
  };
  const auto is_upper = [&](size_t i) {
    return i < name.size() && name[i] >= 'A' && name[i] <= 'Z';
  };
  if (at == 0) return true;
  if (is_upper(at - 1)) return is_upper(at) && is_lower(at + 1);
  return !is_lower(at - 1) || is_upper(at);
}

bool has_library_word(std::string_view name) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(library_words, [&](const char* word) {
    size_t at = lower.find(word);
    while (at != std::string::npos && !starts_word(name, at)) at = lower.find(word, at + 1);
    return at != std::string::npos;
  });
}

}  // namespace

bool may_communicate(const Candidate& launch, const cupti::GpuContext& context) {
  const KnownKernel& kernel = *launch.kernel;
  return launch.request.cooperative || has_library_word(kernel.mangled) ||
         has_any(kernel.signature, watching_types) ||
         context.reaches_outside(launch.request, has_any(kernel.signature, watching_words));
}

}  // namespace gpuprofile
