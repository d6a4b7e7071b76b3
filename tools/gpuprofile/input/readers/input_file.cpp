#include "input/readers/input_file.h"

#include <algorithm>
#include <utility>

namespace gpuprofile::tool {

InputFile::InputFile(std::string path, std::optional<Bookmark> from, PipeCopy* copy)
    : stored_(std::move(path), copy) {
  if (from) stored_.seek(0);
  if (const Codec* codec = codec_of(stored_.peek(longest_magic_bytes)))
    unpacker_.emplace(stored_, *codec);
  if (!from) return;
  if (from->offset > 0) stored_.seek(from->offset);
  pass_over(from->text_in_frame);
}

void InputFile::pass_over(int64_t text_bytes) {
  constexpr int64_t step_bytes = int64_t{64} * 1024;
  for (std::string unwanted; text_bytes > 0; text_bytes -= std::ssize(unwanted)) {
    unwanted.resize(std::min(text_bytes, step_bytes));
    if (read(unwanted) == 0) return;
  }
}

}  // namespace gpuprofile::tool
