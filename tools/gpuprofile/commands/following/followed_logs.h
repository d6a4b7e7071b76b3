// The logs that the user named, and those that are or come to be in the folders named.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/find_logs.h"
#include "format/readers/growing_log.h"

namespace gpuprofile {

class FollowedLogs {
 public:
  /// Throws Refusal or ReadError if a file that is named cannot be followed. A folder may be empty.
  FollowedLogs(const std::vector<std::string>& operands, RecordSink sink);

  /// Hands what is new to the sink, from each log in turn. False if time ran out before the end.
  bool catch_up(std::chrono::steady_clock::time_point deadline);

  /// A sentence for each file that could not be read, or not all of it.
  std::vector<std::string> problems() const;

 private:
  struct Followed {
    /// Empty once it has failed.
    std::optional<GrowingLog> log;
    std::string failure;
    bool named = false;
  };

  void follow(const FoundLog& file);
  void look_in_folders();
  bool read_some(Followed& followed);

  RecordSink sink_;
  jsonl::Parser parser_;
  std::vector<std::string> folders_;
  std::chrono::steady_clock::time_point next_look_;
  /// By device and inode, so that a log is read once under whatever names it gets.
  std::map<std::pair<dev_t, ino_t>, Followed> logs_;
};

}  // namespace gpuprofile
