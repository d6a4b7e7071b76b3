// Lines of code, and the one that a stack is credited to.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "record/kinds.h"

namespace gpuprofile::tool {

/// One frame of a stack. Its texts last as long as the Places that gave it.
struct CodeLine {
  std::string_view file;
  int64_t line = 0;
  /// Empty if it is not known.
  std::string_view function;
  /// A mark has nothing but this.
  FrameKind kind{};
  /// Native code that has lines is taken for the user's.
  FrameOwner owner{};

  bool is_users() const { return owner == FrameOwner::user; }
  bool is_mark() const { return kind == FrameKind::backward || kind == FrameKind::inferred; }
  auto operator<=>(const CodeLine&) const = default;
};

struct Place {
  /// The innermost of the user's lines, or where the stack has none, the innermost of a library.
  CodeLine line;
  /// The innermost of a library's lines inside the user's.
  std::optional<CodeLine> library;
  /// It is PyTorch's backward work for that line.
  bool backward = false;
  /// The line was not read at the call itself, and is only the likeliest.
  bool inferred = false;
};

}  // namespace gpuprofile::tool
