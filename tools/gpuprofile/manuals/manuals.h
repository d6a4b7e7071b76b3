// The table of commands, in the languages of man and of three shells.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.h"

namespace gpuprofile::tool {

using Commands = std::span<const Command>;

std::string man_page(Commands commands);
std::string bash_completion(Commands commands);
std::string zsh_completion(Commands commands);
std::string fish_completion(Commands commands);

/// With `mark` before each of the `special` characters.
inline std::string escaped(std::string_view text, std::string_view special,
                           std::string_view mark = "\\") {
  std::string result;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) result += mark;
    result += character;
  }
  return result;
}

inline std::string joined(std::span<const std::string> words, std::string_view separator) {
  std::string result;
  for (const std::string& word : words) result.append(result.empty() ? "" : separator).append(word);
  return result;
}

}  // namespace gpuprofile::tool
