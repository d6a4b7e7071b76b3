// zstd and gzip behind one interface. "Frame" also stands for what gzip calls a member.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace gpuprofile::tool {

class Decompressor {
 public:
  struct Step {
    size_t consumed = 0;
    size_t produced = 0;
    bool frame_ended = false;
    /// Null unless the input is damaged.
    const char* error = nullptr;
  };

  virtual ~Decompressor() = default;
  /// Goes on until `in` is used up, `out` is full, or the frame ends.
  virtual Step step(std::string_view in, std::span<char> out) = 0;
  /// Before each frame.
  virtual void reset() = 0;
};

struct Codec {
  /// Also the name of its command.
  std::string_view name;
  /// What each frame starts with.
  std::string_view magic;
  std::unique_ptr<Decompressor> (*make_decompressor)();
};

inline constexpr size_t longest_magic_bytes = 4;

/// Of a file that starts with these bytes. Null if it is not compressed.
const Codec* codec_of(std::string_view start);

/// Without a final ".zst" or ".gz".
std::string_view without_codec_suffix(std::string_view path);

}  // namespace gpuprofile::tool
