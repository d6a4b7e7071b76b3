// A kernel's name for display.
#pragma once

#include <string>
#include <string_view>

namespace gpuprofile {

/// `function` is a demangled name with its scopes and template arguments. Both are left out, except
/// that a library's generic wrapper keeps the few words that say what it runs:
/// "vectorized_elementwise_kernel<MulFunctor>".
std::string short_name(std::string_view function, std::string_view symbol);

}  // namespace gpuprofile
