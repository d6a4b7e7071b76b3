// The text of a file or pipe, unpacked if it is compressed.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "input/readers/stored_bytes.h"
#include "input/readers/unpacker.h"

namespace gpuprofile::tool {

class InputFile {
 public:
  /// Throws ReadError, as does `read`. A pipe takes no bookmark.
  explicit InputFile(std::string path, std::optional<Bookmark> from = {}, PipeCopy* copy = nullptr);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// Fills the start of `out` and returns how much of it. 0 at the end.
  size_t read(std::span<char> out) { return unpacker_ ? unpacker_->read(out) : stored_.read(out); }

  /// Of what `read` gives next.
  Bookmark bookmark() const {
    return unpacker_ ? unpacker_->bookmark() : Bookmark{.offset = stored_.offset()};
  }
  const std::string& path() const { return stored_.path(); }
  /// As Unpacker::damage.
  std::string damage() const { return unpacker_ ? unpacker_->damage() : ""; }

 private:
  void pass_over(int64_t text_bytes);

  StoredBytes stored_;
  std::optional<Unpacker> unpacker_;
};

}  // namespace gpuprofile::tool
