// One open log: a file that no other process writes to, or a stream.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "record/records.h"
#include "sink/claim.h"
#include "sink/compression.h"
#include "sink/descriptor.h"

namespace gpuprofile {

/// What may be done with a file that has the log's name already.
struct Reuse {
  enum Rule : uint8_t {
    append_if_finished,
    /// The old profiler's logs replace those of earlier runs.
    replace_if_legacy,
    only_if_empty
  };
  Rule rule = append_if_finished;
  /// In Unix time. What was written after this is not an earlier run's.
  int64_t started_ns = 0;
};

/// Used by the writer thread alone. Any call may block for ever on a dead file server.
class LogFile {
 public:
  /// One of the three is set.
  struct Opened {
    std::unique_ptr<LogFile> file;
    /// Why what is there already cannot be appended to, to follow its name in a sentence.
    std::string_view taken;
    int error = 0;
  };

  /// Makes the file and its folders, reuses one that is there, or opens a stream such as
  /// /dev/stdout or a FIFO. The path is absolute.
  static Opened open(const std::string& path, mode_t mode, const Compression& compression,
                     Reuse reuse);

  LogFile(std::string path, int fd, bool is_stream, std::unique_ptr<Claim> claim = nullptr);

  /// Zero or an `errno`. A file takes all of the bytes or none.
  int append(std::string_view bytes);

  /// What `append` returns once the file has been removed, emptied or taken over.
  static constexpr int gone = -1;

  int64_t size_bytes() const { return is_stream_ ? 0 : size_; }
  /// Of its disk. Empty for a pipe or a device, and while the descriptor is released.
  OptionalInt free_bytes() const;
  bool is_stream() const { return is_stream_; }
  /// Gives the descriptor up until the next `append`.
  void release_descriptor() { descriptor_.release(); }

 private:
  bool is_intact(const struct stat& status) const;

  std::string path_;
  Descriptor descriptor_;
  bool is_stream_;
  std::unique_ptr<Claim> claim_;
  off_t size_ = 0;
  /// Half a write to a stream cannot be taken back, so its first failure is final.
  int stream_error_ = 0;
};

/// Whether the path is a device, a FIFO or a name such as /dev/stdout.
bool names_a_stream(const std::string& path);

/// Like `open` for writing with O_CREAT, after making the folders that are missing.
int create_with_folders(const std::string& path, int flags, mode_t mode);

/// Adds a line to a file that many processes share, and makes it if need be. Zero or an `errno`.
int append_shared_line(const std::string& path, mode_t mode, std::string_view line);

}  // namespace gpuprofile
