#include "analysis/compare/renames.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

using KernelNames = std::vector<std::string_view>;

/// Those with the largest effects, since nobody pairs more by hand.
KernelNames kernels_that_are(Trend verdict, const Comparison& comparison) {
  constexpr size_t most = 16;
  KernelNames names;
  for (const Change& change : comparison.changes) {
    if (change.kind == OperationKind::kernel && change.verdict == verdict && names.size() < most)
      names.push_back(change.name);
  }
  return names;
}

/// Empty if two are equally like it, or none is.
std::string_view most_like(std::string_view name, const KernelNames& others) {
  ptrdiff_t longest = 2;
  std::string_view best;
  for (const std::string_view other : others) {
    const ptrdiff_t shared = std::ranges::mismatch(name, other).in1 - name.begin();
    if (shared >= longest) best = shared > longest ? other : "";
    longest = std::max(longest, shared);
  }
  return best;
}

}  // namespace

std::vector<Rename> likely_renames(const Comparison& comparison) {
  const KernelNames gone = kernels_that_are(Trend::gone, comparison);
  const KernelNames added = kernels_that_are(Trend::added, comparison);
  std::vector<Rename> renames;
  const bool are_alone = gone.size() == 1 && added.size() == 1;
  for (const std::string_view from : gone) {
    const std::string_view to = are_alone ? added.front() : most_like(from, added);
    if (are_alone || (!to.empty() && most_like(to, gone) == from))
      renames.push_back({std::string(from), std::string(to)});
  }
  return renames;
}

}  // namespace gpuprofile::tool
