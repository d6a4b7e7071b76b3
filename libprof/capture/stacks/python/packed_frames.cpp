#include "capture/stacks/python/packed_frames.h"

#include <cerrno>

#include "base/text.h"
#include "capture/stacks/python/frame_owner.h"

namespace gpuprofile::capture::python {

void pack_frame(const SourceLine& frame, std::string& packed) {
  const std::string line = frame.line ? std::to_string(*frame.line) : "";
  for (const std::string_view part : {frame.function, frame.file, std::string_view(line)})
    packed.append(part.substr(0, part.find('\0'))) += '\0';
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
  for (StackFrame& frame : frames)
    frame.owner = owner_of(frame.source_file, {program_invocation_name, frames.back().source_file});
  return frames;
}

}  // namespace gpuprofile::capture::python
