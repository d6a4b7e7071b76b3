#include "capture/stacks/python/packed_frames.h"

#include <cerrno>

#include "base/text.h"
#include "names/frame_owner.h"

namespace gpuprofile::capture::python {

void pack_frame(const SourceLine& frame, std::string& packed) {
  const std::string line = frame.line ? std::to_string(*frame.line) : "";
  for (const std::string_view part : {frame.function, frame.file, std::string_view(line)})
    packed.append(part.substr(0, part.find('\0'))) += '\0';
}

std::string_view innermost_file(std::string_view packed) {
  packed.remove_prefix(packed.find('\0') + 1);
  return packed.substr(0, packed.find('\0'));
}

std::vector<StackFrame> unpack_frames(std::string_view packed) {
  packed = packed.substr(0, max_packed_bytes);
  // Without a part that the limit has cut.
  const std::vector<std::string_view> parts = split(packed.substr(0, packed.rfind('\0') + 1), '\0');
  std::vector<StackFrame> frames;
  for (size_t place = 0; place + 3 <= parts.size(); place += 3) {
    frames.push_back({.kind = FrameKind::python,
                      .function = std::string(parts[place]),
                      .source_file = std::string(parts[place + 1]),
                      .line = parse_natural(parts[place + 2])});
  }
  // multiprocessing starts its children with `python -c`.
  const bool is_worker =
      frames.size() > 1 && contains(frames[frames.size() - 2].source_file, "/multiprocessing/");
  const PythonProgram program{program_invocation_name, frames.empty() || is_worker
                                                           ? std::string_view()
                                                           : frames.back().source_file};
  for (StackFrame& frame : frames) frame.owner = owner_of(frame.source_file, program);
  return frames;
}

}  // namespace gpuprofile::capture::python
