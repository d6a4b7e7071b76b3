// A command is plain data and one function. Parsing and help follow from the data.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

inline constexpr int status_fine = 0;
/// A check failed.
inline constexpr int status_failed = 1;
/// Bad usage or unreadable input.
inline constexpr int status_refused = 2;

/// Ends the command with `status_refused`. The text gives the cause and the remedy.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  /// "--log"
  std::string name;
  /// "-o", or empty.
  std::string letter;
  /// What help calls its value, such as "FILE". Empty for a flag.
  std::string value;
  std::string help;
  /// The only values that it takes, in any letter case. Empty if it takes any.
  std::vector<std::string> choices;
  /// It may be given several times.
  bool repeats = false;
};

struct Operands {
  /// Empty if the command takes none.
  std::string name;
  std::string help;
  /// They are another program's command line: options end at the first of them.
  bool verbatim = false;
  /// They start with the command's options, which it parses itself.
  bool with_options = false;
};

/// What the user typed.
struct Arguments {
  /// By the option's name. A flag has an empty value.
  std::multimap<std::string, std::string, std::less<>> options;
  std::vector<std::string> operands;

  bool has(std::string_view option) const { return options.contains(option); }
  std::optional<std::string> value(std::string_view option) const {
    const auto found = options.find(option);
    if (found == options.end()) return std::nullopt;
    return found->second;
  }
  /// Of an option that repeats, in the order given.
  std::vector<std::string> values(std::string_view option) const {
    std::vector<std::string> given;
    for (auto [at, end] = options.equal_range(option); at != end; ++at) given.push_back(at->second);
    return given;
  }

  /// Throws Refusal unless the value is a whole number above 0.
  std::optional<size_t> count(std::string_view option) const {
    const std::optional<std::string> text = value(option);
    if (!text) return std::nullopt;
    const int64_t number = parse_natural(*text).value_or(0);
    if (number == 0) {
      throw Refusal(formatted(R"({} takes a whole number above 0, not "{}".)", option, *text));
    }

    return number;
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  Operands operands;
  /// Whole command lines.
  std::vector<std::string> examples;
  /// Returns the exit status.
  int (*run)(const Arguments&) = nullptr;
};

}  // namespace gpuprofile::tool
