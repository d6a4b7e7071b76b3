#include "symbols/file_names.h"

#include <algorithm>

namespace gpuprofile::tool {
namespace {

/// That many of its last parts, or all of it.
std::string_view tail_of(std::string_view path, size_t parts) {
  for (size_t at = path.size(); at > 0; --at) {
    if (path[at - 1] == '/' && --parts == 0) return path.substr(at);
  }
  return path;
}

std::string_view from_its_package(std::string_view path) {
  for (const std::string_view folder : {"-packages/", "/lib/python3", "/lib64/python3"}) {
    if (const size_t at = path.rfind(folder); at != std::string_view::npos)
      return path.substr(path.find('/', at + folder.size() - 1) + 1);
  }
  return tail_of(path, 2);
}

}  // namespace

FileNames::FileNames(const StackTable& stacks) {
  stacks.each_frame([&](const StackFrame& frame) {
    if (frame.owner == FrameOwner::user)
      namesakes_[tail_of(frame.source_file, 1)].insert(frame.source_file);
  });
}

std::string_view FileNames::of(const CodeLine& line) const {
  if (line.owner == FrameOwner::library) return from_its_package(line.file);
  const std::string_view last = tail_of(line.file, 1);
  const auto namesakes = namesakes_.find(last);
  if (namesakes == namesakes_.end()) return last;
  // __init__.py and __main__.py say nothing without their folder.
  for (size_t parts = last.starts_with("__") ? 2 : 1;; ++parts) {
    const std::string_view tail = tail_of(line.file, parts);
    const auto ends_alike = [&](std::string_view other) {
      return other != line.file && tail_of(other, parts) == tail;
    };
    if (tail == line.file || std::ranges::none_of(namesakes->second, ends_alike)) return tail;
  }
}

}  // namespace gpuprofile::tool
