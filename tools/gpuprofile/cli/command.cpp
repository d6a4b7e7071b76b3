#include "cli/command.h"

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto found = options.find(option);
  if (found == options.end()) return std::nullopt;
  return found->second;
}

std::optional<size_t> Arguments::count(std::string_view option) const {
  const std::optional<std::string> text = value(option);
  if (!text) return std::nullopt;
  const int64_t number = parse_natural(*text).value_or(0);
  if (number == 0) {
    throw Refusal(formatted(R"({} takes a whole number above 0, not "{}".)", option, *text));
  }
  return number;
}

}  // namespace gpuprofile::tool
