// Choosing kernels by name.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace gpuprofile {

/// `*` stands for any text and `?` for one character. All else is literal, brackets too, since
/// signatures are full of them.
inline bool glob_matches(std::string_view pattern, std::string_view text) {
  // On a mismatch only the latest `*` needs to take more, so no pattern takes exponential time.
  size_t p = 0;
  size_t t = 0;
  size_t after_star = 0;
  size_t star_took_until = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_took_until = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      ++p;
      ++t;
    } else if (after_star > 0) {
      p = after_star;
      t = ++star_took_until;
    } else {
      return false;
    }
  }

  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

struct KernelFilter {
  /// Empty: every kernel.
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  bool accepts(std::string_view name, std::string_view signature) const {
    const auto matches = [&](const std::string& pattern) {
      return glob_matches(pattern, name) || glob_matches(pattern, signature);
    };
    return (include.empty() || std::ranges::any_of(include, matches)) &&
           std::ranges::none_of(exclude, matches);
  }
};

}  // namespace gpuprofile
