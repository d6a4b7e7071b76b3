// Work that keeps the GPU busy for longer than it needs to.
#include <array>

#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "base/text.h"

namespace gpuprofile::tool::rules {
namespace {

/// Some of the kernels, of which the first takes the most time.
struct Kernels {
  const KernelSummary* first = nullptr;
  Total ns = 0;
};

Kernels kernels_that(const Profile& profile, auto&& is_such) {
  Kernels found;
  for (const KernelSummary& kernel : profile.get<KernelTotals>().sorted()) {
    if (!is_such(kernel)) continue;
    if (found.first == nullptr) found.first = &kernel;
    found.ns += kernel.times.total_ns();
  }
  return found;
}

/// "1.20 s (28.1% of the kernels' time)"
std::string share_text(const Profile& profile, Total ns) {
  return formatted("{} ({} of the kernels' time)", time_text(ns),
                   percent_text(ratio(ns, profile.get<KernelTotals>().total_ns())));
}

/// Faster kernels gain nothing where the GPU would only wait longer for the host.
Total as_saving(const Profile& profile, Total ns) {
  const Total slack_ns = profile.get<Timeline>().idle().habits().slack_ns();
  const double slack = ratio(slack_ns, profile.get<BusyTime>().total().busy_ns);
  return part_of(as_busy_time(profile, ns), std::max(1 - slack, 0.0));
}

/// `advice` is the subject of "would save".
std::vector<Finding> about(const Profile& profile, const Kernels& kernels, Total saved_ns,
                           const std::string& evidence, std::string_view advice) {
  const Total ns = kernels.first != nullptr ? as_saving(profile, saved_ns) : 0;
  if (!matters(profile, ns)) return {};
  const Finding finding{.text = formatted("{} {} would save about {} of that.", evidence, advice,
                                          percent_text(ratio(ns, kernels.ns))),
                        .at_stake_ns = ns,
                        .kernel = kernels.first->name};
  return {located(profile, finding, "The largest is launched at", *kernels.first)};
}

struct Detour {
  SlowPath path;
  /// The share of their time that the fast path saves.
  double saving;
  std::string_view what;
  std::string_view advice;
};

Detour detour_of(SlowPath path, int64_t capability) {
  constexpr std::string_view padding =
      "Padding that size, often the vocabulary's, to a multiple of 8";
  if (path == SlowPath::odd_size) return {path, 0.8, "have an odd size", padding};
  if (path == SlowPath::size_of_two)
    return {path, 0.6, "have a size that 4 does not divide", padding};
  // Only the GPUs of data centres run TF32 several times as fast as float32.
  if (capability == 80 || capability == 90 || capability / 10 == 10) {
    return {path, 0.8, "are in float32",
            "Allowing TF32 (PyTorch: torch.set_float32_matmul_precision(\"high\")), if 10 bits of "
            "mantissa will do,"};
  }
  return {path, capability >= 70 ? 0.5 : 0, "are in float32",
          "A 16-bit type (PyTorch: torch.autocast), if that is precise enough,"};
}

std::vector<Finding> unfused_optimizer(const Profile& profile) {
  // Clipping and scaling gradients use these kernels too, and stay as they are.
  constexpr auto others =
      std::to_array<std::string_view>({"Fused", "LpNorm", "ScalarTensor", "_amp_", "Copy"});
  const Kernels passes = kernels_that(profile, [&](const KernelSummary& kernel) {
    return kernel.base_name.starts_with("multi_tensor_apply_kernel<") &&
           contains(kernel.base_name, "Op") && !has_any(kernel.base_name, others);
  });
  if (passes.first == nullptr) return {};
  // Fused, Adam moves seven tensors, and its largest pass alone moves four.
  const Total fused_ns = passes.first->times.total_ns() * 7 / 4;
  return about(profile, passes, passes.ns - fused_ns,
               formatted("The optimizer goes over its tensors once for each operation, in {}.",
                         share_text(profile, passes.ns)),
               "Creating it with fused=True");
}

std::vector<Finding> unfused_chains(const Profile& profile) {
  const Occurrences& chains = profile.get<Timeline>().chains();
  const Kernels small = kernels_that(
      profile, [](const KernelSummary& kernel) { return is_fusable(kernel.base_name); });
  const Total ns = as_saving(profile, chains.total_ns());
  // Compiling has its own price, so the gain has to be twice the usual least.
  if (small.first == nullptr || !matters(profile, ns / 2)) return {};
  const std::string text = formatted(
      "Elementwise operators and reductions run one at a time, each through memory, in {}. Joining "
      "those that follow one another, with {}, would save about {} of that.",
      share_text(profile, small.ns),
      small.first->base_name.starts_with("cupy_") ? "cupy.fuse" : "torch.compile",
      percent_text(ratio(ns, small.ns)));
  return {located(profile, {.text = text, .at_stake_ns = ns}, "They are launched at", chains)};
}

}  // namespace

std::vector<Finding> misaligned(const Profile& profile) {
  std::vector<Finding> found;
  for (const auto& row : words_of(SlowPath{})) {
    const Detour detour = detour_of(row.first, capability_of(profile));
    const Kernels slow = kernels_that(profile, [&](const KernelSummary& kernel) {
      return kernel.times.mean_ns() >= LaunchShapes::shortest_ns &&
             slow_path_of(kernel.base_name) == detour.path;
    });
    // Giving up precision has its own price, so the gain has to be twice the usual least.
    const Total saved_ns = part_of(slow.ns, detour.saving);
    if (slow.first == nullptr ||
        (detour.path == SlowPath::float32 && !matters(profile, saved_ns / 2)))
      continue;
    const std::string evidence = formatted(
        "Matrix products that {} miss the tensor cores' fast path, and take {}, as in {}.",
        detour.what, share_text(profile, slow.ns), in_a_sentence(slow.first->name));
    std::ranges::move(about(profile, slow, saved_ns, evidence, detour.advice),
                      std::back_inserter(found));
  }
  return found;
}

std::vector<Finding> unfused(const Profile& profile) {
  std::vector<Finding> found = unfused_chains(profile);
  std::ranges::move(unfused_optimizer(profile), std::back_inserter(found));
  return found;
}

}  // namespace gpuprofile::tool::rules
