// The names inside a demangled C++ name.
#pragma once

#include <string_view>
#include <vector>

namespace gpuprofile {

/// One qualified name, such as `at::native::fill(int)::'lambda0'()`.
struct Term {
  /// Its outermost scope, "at". Empty if it has none.
  std::string_view root;
  /// The scope just outside `word`, "native".
  std::string_view scope;
  /// Its last part that someone chose, "fill": not a lambda, an operator or an unnamed namespace.
  std::string_view word;
  /// Which lambda in `word` it is, from 1. Zero if it is none.
  int lambda = 0;
};

/// The name itself and those in its template arguments, in the order in which they start. What is
/// inside parentheses, or nested deeper than 32, is skipped.
std::vector<Term> terms_of(std::string_view name);

}  // namespace gpuprofile
