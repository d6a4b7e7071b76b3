// Which frame of a Python stack is "the user's line".
#pragma once

#include <span>

#include "symbols/code_line.h"

namespace gpuprofile::tool {

/// Of frames that are innermost first. Empty if all are generated code, or have no line.
std::optional<Place> place_in_python_stack(std::span<const CodeLine> frames);

/// Whether it is a lambda, a comprehension or a generator expression.
bool is_anonymous(std::string_view function);

}  // namespace gpuprofile::tool
