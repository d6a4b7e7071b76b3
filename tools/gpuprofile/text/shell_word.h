// Text for the user to paste into a command line.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace gpuprofile::tool {

/// In quotes, if a POSIX shell would give any of its characters a meaning. `plain_marks` are
/// those that have none where the text will stand.
inline std::string shell_word(std::string_view text, std::string_view plain_marks) {
  const auto is_plain = [&](char c) {
    return is_word_character(c) || contains(plain_marks, {&c, 1});
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

}  // namespace gpuprofile::tool
