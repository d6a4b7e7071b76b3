// The text of a compressed file, from every frame that can be read.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "input/readers/decompressor.h"
#include "input/readers/stored_bytes.h"

namespace gpuprofile::tool {

/// A place in a file's text, from which reading can go on after the file was closed.
struct Bookmark {
  /// Where in the file: for a compressed one, the start of the frame.
  int64_t offset = 0;
  /// How much of that frame's text lies before the place.
  int64_t text_in_frame = 0;
};

/// A killed job's log ends in a torn frame, and `cat` may put another log behind it. A decompressor
/// would take that log's bytes for the rest of the frame, and could make false lines of them. So it
/// is never given input past the start of another frame.
class Unpacker {
 public:
  /// `stored` is at the start of a frame, and outlives this.
  Unpacker(StoredBytes& stored, const Codec& codec);

  /// Fills the start of `out` and returns how much of it. 0 at the end. Throws ReadError.
  size_t read(std::span<char> out);

  Bookmark bookmark() const;
  /// What was left out, to follow the file's name in a sentence. Empty if nothing was. A last frame
  /// that stops short is no damage: it is how the log of a killed or running job ends.
  std::string damage() const;

 private:
  enum class Place : uint8_t { between_frames, in_frame, in_damage };

  void choose_codec();
  std::string_view input_before_next_magic();
  bool is_at_new_frame();
  size_t decompress(std::string_view in, std::span<char> out);
  void check_ratio() const;

  StoredBytes& stored_;
  const Codec* codec_;
  std::unique_ptr<Decompressor> decompressor_;
  /// Tries out what looks like the start of a frame. Made when first needed.
  std::unique_ptr<Decompressor> trial_;
  Place place_ = Place::between_frames;
  /// The decompressor's last step filled its output, so it may have more without more input.
  bool has_text_ready_ = false;
  Bookmark in_frame_;
  int64_t text_bytes_ = 0;
  /// Of the first damage.
  std::string cause_;
};

}  // namespace gpuprofile::tool
