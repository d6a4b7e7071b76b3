// The kernels that an option names.
#pragma once

#include <string>
#include <vector>

#include "analysis/profile.h"
#include "base/suggest.h"
#include "cli/command.h"

namespace gpuprofile::tool {

/// Throws Refusal if there is none. `run` is what its message calls the profile.
inline std::vector<const KernelSummary*> kernels_named(const std::string& pattern,
                                                       const Profile& profile,
                                                       std::string_view run) {
  const auto& all = profile.get<KernelTotals>();
  if (std::vector found = all.matching(pattern); !found.empty()) return found;
  std::vector<std::string> names;
  for (const KernelSummary& kernel : all.sorted()) names.push_back(kernel.name);
  const std::string hint =
      names.empty() ? "." : formatted(R"(; did you mean "{}"?)", nearest(pattern, names));
  throw Refusal(formatted(R"({} has no kernel "{}"{})", run, excerpt(pattern), hint));
}

}  // namespace gpuprofile::tool
