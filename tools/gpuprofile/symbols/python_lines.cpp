#include "symbols/python_lines.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

/// "f.<locals>.<genexpr>" is a part of f. Before Python 3.11, and at the top of a file, it is only
/// "<genexpr>", and then a caller on the same line gives the name.
CodeLine in_named_function(std::span<const CodeLine> frames) {
  CodeLine line = frames.front();
  for (const CodeLine& frame : frames) {
    if (frame.file != line.file || frame.line != line.line) continue;
    line.function = frame.function;
    while (is_anonymous(line.function) || line.function.ends_with(".<locals>")) {
      const size_t dot = line.function.rfind('.');
      if (dot == std::string_view::npos) break;
      line.function = line.function.substr(0, dot);
    }
    if (!is_anonymous(line.function)) break;
  }
  return line;
}

}  // namespace

bool is_anonymous(std::string_view function) {
  const std::string_view last = function.substr(function.rfind('.') + 1);
  return last == "<lambda>" || last == "<genexpr>" || last == "<listcomp>" || last == "<setcomp>" ||
         last == "<dictcomp>";
}

std::optional<Place> place_in_python_stack(std::span<const CodeLine> frames) {
  const auto innermost_of = [&](FrameOwner owner) {
    return std::ranges::find_if(
        frames, [&](const CodeLine& frame) { return frame.owner == owner && frame.line > 0; });
  };
  const auto user = innermost_of(FrameOwner::user);
  const auto library = innermost_of(FrameOwner::library);
  const auto named = user != frames.end() ? user : library;
  if (named == frames.end()) return std::nullopt;

  Place place{.line = in_named_function({named, frames.end()}),
              .backward = std::ranges::count(frames, FrameKind::backward, &CodeLine::kind) > 0,
              .inferred = std::ranges::count(frames.begin(), named, FrameKind::inferred,
                                             &CodeLine::kind) > 0};
  if (library < named) place.library = in_named_function({library, frames.end()});
  return place;
}

}  // namespace gpuprofile::tool
