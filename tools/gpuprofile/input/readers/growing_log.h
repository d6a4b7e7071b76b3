// A log in JSON Lines, plain or compressed, that is still being written.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "input/readers/jsonl_owners.h"
#include "input/readers/jsonl_parser.h"
#include "input/readers/line_source.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool {

/// Once it has been read to its present end it holds no descriptor and no buffer, only a bookmark:
/// a job may have more logs than a process may have open files.
class GrowingLog {
 public:
  explicit GrowingLog(std::string path) : path_(std::move(path)), owners_(path_) {}

  /// Gives `sink` the next block of records. False if there are none for now. A half-written line
  /// waits for its other half. Many logs may share `parser`. Throws ReadError.
  bool read_some(jsonl::Parser& parser, const RecordSink& sink);

  /// Sentences that begin with the file's name.
  std::vector<std::string> problems() const;

 private:
  /// The file as it was when it was last opened.
  struct Seen {
    int64_t size = 0;
    std::pair<int64_t, int64_t> modified_s_and_ns;
    /// Its first bytes, which tell it from a new log of the same name.
    std::string start;
  };

  bool open_if_changed();
  bool has_begun(LineSource& source) const;
  void close();

  std::string path_;
  jsonl::Owners owners_;
  std::unique_ptr<LineSource> source_;
  Seen seen_;
  /// Empty until the file is known to be a log.
  std::optional<Bookmark> bookmark_;
  std::string half_line_;
  std::set<std::string> warnings_;
  int64_t skipped_lines_ = 0;
};

}  // namespace gpuprofile::tool
