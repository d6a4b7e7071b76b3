// Which words of a command line name the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuprofile {

/// The executable, and for Python its script, or `-m` and its module.
inline std::vector<std::string> without_arguments(const std::vector<std::string>& command) {
  if (command.empty()) return {};
  const std::string& program = command.front();
  if (!std::string_view(program).substr(program.rfind('/') + 1).starts_with("python"))
    return {program};
  for (size_t at = 1; at < command.size(); ++at) {
    const std::string& word = command[at];
    if (!word.starts_with('-')) return {program, word};
    if (word == "--check-hash-based-pycs") ++at;
    if (word == "-") break;
    // Options may be joined, as in -um, and the first that takes a value takes the rest.
    const size_t letter = word.starts_with("--") ? std::string::npos : word.find_first_of("cmWX");
    if (letter == std::string::npos) continue;
    const bool is_last = letter + 1 == word.size();
    if (word[letter] == 'c' || (is_last && ++at == command.size())) break;
    if (word[letter] == 'm')
      return {program, "-m", is_last ? command[at] : word.substr(letter + 1)};
  }
  return {program};
}

}  // namespace gpuprofile
