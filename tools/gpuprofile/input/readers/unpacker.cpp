#include "input/readers/unpacker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "input/readers/reading.h"

namespace gpuprofile::tool {

Unpacker::Unpacker(StoredBytes& stored, const Codec& codec)
    : stored_(stored), codec_(&codec), decompressor_(codec.make_decompressor()) {}

size_t Unpacker::read(std::span<char> out) {
  size_t filled = 0;
  while (filled < out.size()) {
    if (place_ == Place::between_frames) choose_codec();
    if (has_text_ready_) {
      filled += decompress({}, out.subspan(filled));
    } else if (place_ != Place::between_frames && is_at_new_frame()) {
      if (cause_.empty()) cause_ = "a frame stops short";
      place_ = Place::between_frames;
      // Otherwise the torn line would swallow the first line of the new frame.
      out[filled++] = '\n';
    } else if (const std::string_view in = input_before_next_magic(); in.empty()) {
      break;
    } else if (place_ == Place::in_damage) {
      stored_.skip(in.size());
    } else {
      filled += decompress(in, out.subspan(filled));
    }
  }
  text_bytes_ += static_cast<int64_t>(filled);
  check_ratio();
  return filled;
}

/// `cat` joins logs that were packed in different ways.
void Unpacker::choose_codec() {
  const Codec* codec = codec_of(stored_.peek(longest_magic_bytes));
  if (codec == nullptr || codec == codec_) return;
  codec_ = codec;
  decompressor_ = codec->make_decompressor();
  trial_.reset();
}

/// Empty only at the end of the file.
std::string_view Unpacker::input_before_next_magic() {
  const size_t magic_size = codec_->magic.size();
  const std::string_view in = stored_.peek(magic_size);
  if (in.size() < magic_size) return in;
  // The last few bytes may be the first of a magic number.
  return in.substr(0, std::min(in.find(codec_->magic, 1), in.size() - magic_size + 1));
}

/// Compressed bytes spell a magic number by chance, gzip's once in 16 MB. What follows a true one
/// unpacks to text, and not to one letter over and over, as a chance run-length block does.
bool Unpacker::is_at_new_frame() {
  // zstd gives no text until it has a whole block, of up to 128 KiB.
  constexpr size_t trial_input_bytes = size_t{129} * 1024;
  constexpr size_t trial_text_bytes = 4096;
  if (!stored_.peek(codec_->magic.size()).starts_with(codec_->magic)) return false;
  if (!trial_) trial_ = codec_->make_decompressor();
  trial_->reset();
  const std::string_view in = stored_.peek(trial_input_bytes);
  std::array<char, trial_text_bytes> buffer{};
  const Decompressor::Step step = trial_->step(in, buffer);
  const std::string_view text(buffer.data(), step.produced);
  return step.error == nullptr && !text.empty() && is_text(text) &&
         text.find_first_not_of(text.front()) != std::string_view::npos;
}

size_t Unpacker::decompress(std::string_view in, std::span<char> out) {
  if (std::exchange(place_, Place::in_frame) == Place::between_frames) {
    decompressor_->reset();
    in_frame_ = {.offset = stored_.offset()};
  }
  const Decompressor::Step step = decompressor_->step(in, out);
  stored_.skip(step.consumed);
  in_frame_.text_in_frame += static_cast<int64_t>(step.produced);
  if (step.frame_ended) place_ = Place::between_frames;
  if (step.error != nullptr) {
    if (cause_.empty()) cause_ = step.error;
    place_ = Place::in_damage;
    // So that a frame which fails at once is not found again.
    if (stored_.offset() == in_frame_.offset) stored_.skip(1);
  }
  has_text_ready_ = place_ == Place::in_frame && step.produced == out.size();
  return step.produced;
}

void Unpacker::check_ratio() const {
  const size_t limit = read_limits::unpacked_bytes +
                       (static_cast<size_t>(stored_.offset()) * read_limits::unpacked_ratio);
  if (std::cmp_less_equal(text_bytes_, limit)) return;
  throw ReadError(stored_.path() + " unpacks to more than " +
                  std::to_string(read_limits::unpacked_ratio) +
                  " times its size, which is the limit. If it is a log, unpack it with " +
                  std::string(codec_->name) + " -d.");
}

Bookmark Unpacker::bookmark() const {
  return place_ == Place::in_frame ? in_frame_ : Bookmark{.offset = stored_.offset()};
}

std::string Unpacker::damage() const {
  if (cause_.empty()) return "";
  const std::string why = " (" + std::string(codec_->name) + ": " + cause_ + ")";
  return place_ == Place::in_damage
             ? " could not be unpacked to its end" + why + ", so the rest of it is missing."
             : " has a part that could not be unpacked" + why + ". What follows it was read.";
}

}  // namespace gpuprofile::tool
