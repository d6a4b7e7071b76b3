// The logs that the user named, and those that are or come to be in the folders named.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "input/find_logs.h"
#include "input/integrity/log_merger.h"
#include "input/readers/growing_log.h"

namespace gpuprofile::tool {

class FollowedLogs {
 public:
  /// Throws Refusal or ReadError if a file that is named cannot be followed. A folder may be empty.
  FollowedLogs(const std::vector<std::string>& operands, RecordSink sink);

  /// Hands what is new to the sink. False if time ran out first; the next call goes on from there.
  bool catch_up(std::chrono::steady_clock::time_point deadline);

  /// A sentence for each file that could not be read, or not all of it.
  std::vector<std::string> problems() const;
  /// As LogMerger::repeats.
  std::string repeats() const { return merger_.repeats(); }

 private:
  struct Followed {
    explicit Followed(const FoundLog& file)
        : log(file.path), source(file.path), named(file.named) {}

    /// Empty once it has failed.
    std::optional<GrowingLog> log;
    LogMerger::Source source;
    std::string failure;
    bool named = false;
  };

  void follow(const FoundLog& file);
  void look_in_folders();
  bool read_some(Followed& followed);

  RecordSink sink_;
  LogMerger merger_;
  jsonl::Parser parser_;
  std::vector<std::string> folders_;
  std::chrono::steady_clock::time_point next_look_;
  /// By absolute path. A log that gets another name is read again, and the merger drops its lines.
  std::map<std::string, Followed> logs_;
  /// Those that this round has yet to read to their ends. Only the first few may be open.
  std::deque<Followed*> unread_;
};

}  // namespace gpuprofile::tool
