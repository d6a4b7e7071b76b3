// The bytes of a file or pipe as they are stored, with a look at those to come.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "model/spill/spill_file.h"

namespace gpuprofile::tool {

/// The path that stands for stdin, whatever kind of file that is.
inline constexpr std::string_view stdin_path = "/dev/stdin";

/// What has been read from a pipe, so that it can be read again.
struct PipeCopy {
  SpillFile bytes;
  bool was_opened = false;
  /// Why it is not whole, or empty.
  std::string problem;
};

/// Every failure is a ReadError that names the file.
class StoredBytes {
 public:
  /// The first to be given a `copy` fills it, and later ones read that.
  explicit StoredBytes(std::string path, PipeCopy* copy = nullptr);

  /// The next bytes: at least `count`, unless the file ends first. They last until the next call.
  std::string_view peek(size_t count);
  /// Passes over bytes that `peek` has shown.
  void skip(size_t count);
  /// Fills the start of `out` and returns how much of it. 0 at the end.
  size_t read(std::span<char> out);
  /// Not for a pipe.
  void seek(int64_t offset);

  /// Of the next byte, from the start of the file.
  int64_t offset() const { return offset_; }
  const std::string& path() const { return path_; }

 private:
  [[noreturn]] void fail_with_errno() const;
  size_t read_file(std::span<char> out);
  size_t read_copy(std::span<char> out);

  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  PipeCopy* copy_;
  size_t copy_read_ = 0;
  std::string buffer_;
  /// How much of `buffer_` has been passed on.
  size_t used_ = 0;
  int64_t offset_ = 0;
};

}  // namespace gpuprofile::tool
