// The text of a file, as blocks of whole lines in bounded memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/readers/input_file.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool {

class LineSource {
 public:
  /// Throws ReadError, as do `head` and `next`.
  explicit LineSource(std::string path, std::optional<Bookmark> from = {},
                      PipeCopy* copy = nullptr);

  /// The start of the text, to tell its format by. Only before the first `next`.
  std::string_view head();

  /// Replaces `block` with the next lines, leaving out those past the limit. False at the end.
  bool next(std::string& block);

  /// Instead of `next`, for a format that is not made of lines. False at the end.
  bool append_bytes(std::string& text);

  /// Where a file that grows goes on. Only after `next` has reached the end.
  Bookmark bookmark() const { return file_.bookmark(); }

  const std::string& path() const { return file_.path(); }
  /// What has been left out so far.
  Damage damage() const;
  /// Adds to `damage` a sentence that follows the file's name.
  void warn(const std::string& sentence) { warnings_.push_back(path() + sentence); }

 private:
  bool read_more(std::string& text);
  void drop_first_line(std::string& text);

  InputFile file_;
  /// Read from the file, and not yet handed out.
  std::string ahead_;
  int64_t long_lines_ = 0;
  std::vector<std::string> warnings_;
};

/// Removes the first line from `text` and returns it, without blanks, carriage returns or a
/// byte-order mark around it.
std::string_view take_line(std::string_view& text);

}  // namespace gpuprofile::tool
