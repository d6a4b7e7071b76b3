// An option whose value is written as that of a setting.
#pragma once

#include "cli/command.h"
#include "settings/values.h"

namespace gpuprofile::tool {

/// Empty if the option was not given. Throws Refusal where `parse` throws BadValue.
template <class Parse>
auto parsed(const Arguments& arguments, std::string_view option, Parse parse) {
  const std::optional<std::string> text = arguments.value(option);
  try {
    return text ? std::optional(parse(*text)) : std::nullopt;
  } catch (const BadValue& bad) {
    throw Refusal(formatted(R"({} cannot be "{}"; {})", option, *text, bad.advice));
  }
}

}  // namespace gpuprofile::tool
