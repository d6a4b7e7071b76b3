// Time in which the GPU waited for a compiler.
#include <array>

#include "analysis/blind_spots.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "base/text.h"

namespace gpuprofile::tool::rules {
namespace {

struct Compiler {
  /// Parts of the paths of files that run only while it compiles, and of the names of its kernels.
  std::array<std::string_view, 3> files;
  std::string_view kernels;
  /// How to compile only once in a run, and only once for many runs.
  std::string_view once;
  std::string_view cache;
};

constexpr auto compilers = std::to_array<Compiler>({
    {{"/torch/_dynamo/convert_frame", "/torch/_inductor/graph", "/torch/_inductor/async_compile"},
     "_fused",
     "Keep the shapes the same, or compile with dynamic=True. TORCH_LOGS=recompiles says what "
     "changed.",
     "Keep TORCHINDUCTOR_CACHE_DIR from one run to the next."},
    {{"/jax/_src/compiler", "/jax/_src/interpreters/mlir", "/jax/_src/interpreters/partial_eval"},
     "fusion",
     "Pad the inputs to one shape, and jit outside the loop. JAX_EXPLAIN_CACHE_MISSES=1 says what "
     "changed.",
     "Set JAX_COMPILATION_CACHE_DIR."},
    {{"/triton/compiler/", "/triton/runtime/build", "/triton/backends/nvidia/compiler"},
     "triton_",
     "Pass what changes as a plain argument, and not as a constexpr or an autotuning key.",
     "Keep TRITON_CACHE_DIR from one run to the next."},
    {{"/cupy/cuda/compiler", "/numba/core/compiler", "/numba/cuda/compiler"},
     "cupy_",
     "Keep the kernel's source the same, and pass what changes as an argument.",
     "Keep the compiler's cache from one run to the next."},
});
constexpr Compiler any_compiler{
    .once = "Keep the shapes the same, by padding them, or run each shape once before the loop.",
    .cache = "Keep the compiled code from one run to the next."};

/// Null unless most of the host samples in those gaps are inside one compiler.
const Compiler* sampled_compiler(const Places& places, const PauseCost& gaps) {
  const Total sampled_ns =
      sampled_in(places, gaps.origins, [](const CodeLine& /*any*/) { return true; });
  const auto* found = std::ranges::find_if(compilers, [&](const Compiler& compiler) {
    const auto is_its = [&](const CodeLine& frame) { return has_any(frame.file, compiler.files); };
    return 2 * sampled_in(places, gaps.origins, is_its) > sampled_ns;
  });
  return found == compilers.end() ? nullptr : found;
}

/// By the host samples in those gaps, or else by the kernels of the run.
const Compiler& compiler_in(const Profile& profile, const PauseCost& gaps) {
  if (const Compiler* sampled = sampled_compiler(profile.places(), gaps)) return *sampled;
  if (profile.stacks().has_python_frames()) return any_compiler;
  const auto* found = std::ranges::find_if(compilers, [&](const Compiler& compiler) {
    return std::ranges::any_of(profile.get<KernelTotals>().sorted(),
                               [&](const KernelSummary& kernel) {
                                 return contains(kernel.base_name, compiler.kernels) &&
                                        is_vendors(kernel.base_name, kernel.signature);
                               });
  });
  return found != compilers.end() ? *found : any_compiler;
}

Finding located_in(const Profile& profile, Finding finding, const PauseCost& gaps) {
  finding.at_stake_ns = gaps.total_ns();
  finding.example = gaps.typical();
  const Lines sampled = sampled_lines_of(profile.places(), gaps.origins);
  return sampled.rows.empty()
             ? located(profile, std::move(finding), "The launch that follows is at", gaps.after)
             : located(profile, std::move(finding), "The host was at", sampled);
}

/// ", from step 150 on", if that step is among the slowest.
std::string first_step_text(const Profile& whole, const Habits& loop) {
  const std::optional<Instance>& first = loop.first_compile();
  const Steps* steps = first ? whole.get<Timeline>().steps_of(first->process) : nullptr;
  if (!first || steps == nullptr) return "";
  const int64_t time_ns = first->start_ns;
  const auto step = std::ranges::find_if(steps->outliers, [&](const Step& each) {
    return each.start_ns <= time_ns && time_ns < each.end_ns;
  });
  if (step == steps->outliers.end()) return "";
  return loop.compiles().count() == 1 ? formatted(", in step {}", step->number)
                                      : formatted(", from step {} on", step->number);
}

/// Of the time up to the steady loop, if that loaded compiled code and took most of the run.
std::string start_text(const Study& study, const Habits& loop) {
  const Usage start = phase_totals_of(study.whole).start;
  const Total compiled_ns = study.whole.get<Timeline>().idle().habits().compiles().total_ns() -
                            loop.compiles().total_ns();
  const double share = ratio(start.span_ns, study.whole.get<BusyTime>().total().span_ns);
  if (compiled_ns <= 0 || share <= 0.5) return "";
  return formatted(" The start-up, which compiled too, took {} of the run.", percent_text(share));
}

std::vector<Finding> compiling_again(const Study& study, const Profile& loop) {
  const Habits& habits = loop.get<Timeline>().idle().habits();
  PauseCost gaps = habits.compiles();
  for (const auto& [pause, cost] : habits.pauses()) {
    if (is_compiling(loop.places(), pause, cost)) gaps.merge(cost);
  }
  if (!matters(gaps.total_ns(), loop.get<BusyTime>().total().span_ns)) return {};
  const Compiler& compiler = compiler_in(loop, gaps);
  // One pause that ends with a kernel's first use may as well be a checkpoint.
  if (compiler.kernels.empty() && gaps.count() < fewest_repeats_in_a_loop) {
    const std::string text = formatted(
        "Inside the loop, the GPU sat idle {}{}, and the host then loaded new code. The log does "
        "not show whether it was compiling that. If it was: {}",
        times_text(gaps), first_step_text(study.whole, habits), any_compiler.once);
    return {located_in(loop, {.text = text}, gaps)};
  }
  const std::string text =
      formatted("Inside the loop, the GPU sat idle {} while the host compiled new code{}.{} {}",
                times_text(gaps), first_step_text(study.whole, habits), start_text(study, habits),
                compiler.once);
  return {located_in(loop, {.text = text}, gaps)};
}

}  // namespace

bool is_compiling(const Places& places, const Pause& pause, const PauseCost& cost) {
  return pause.compiles || sampled_compiler(places, cost) != nullptr;
}

std::vector<Finding> compiling(const Study& study) {
  if (!doubt_about_gaps(study.whole).empty()) return {};
  if (const Profile* loop = study.loop()) {
    if (std::vector found = compiling_again(study, *loop); !found.empty()) return found;
  }
  // Compiling once is what a compiler is for, unless it is long and most of the run.
  constexpr Total long_ns = 10'000'000'000;
  const Profile& whole = study.whole;
  const PauseCost& gaps = whole.get<Timeline>().idle().habits().compiles();
  const Usage& usage = whole.get<BusyTime>().total();
  if (gaps.total_ns() < long_ns * usage.devices || 2 * gaps.total_ns() <= usage.span_ns) return {};
  const std::string text =
      formatted("For most of the run, the host compiled and loaded code: the GPU sat idle {}. {}",
                times_text(gaps), compiler_in(whole, gaps).cache);
  return {located_in(whole, {.text = text}, gaps)};
}

}  // namespace gpuprofile::tool::rules
