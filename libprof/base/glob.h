// Choosing kernels by name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuprofile {

/// `*` stands for any text and `?` for one character. All else is literal, brackets too, since
/// signatures are full of them.
bool glob_matches(std::string_view pattern, std::string_view text);

struct KernelFilter {
  /// Empty: every kernel.
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  bool accepts(std::string_view name, std::string_view signature) const;
};

}  // namespace gpuprofile
