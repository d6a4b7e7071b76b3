// Which logs a run wrote, whatever they were named and wherever its processes moved to.
#pragma once

#include <functional>
#include <set>
#include <string>

namespace gpuprofile::tool {

/// A temporary file, to which each profiled process adds a line. See LogSettings::index.
class LogIndex {
 public:
  struct Entries {
    std::set<std::string, std::less<>> procs;
    std::set<std::string> paths;
  };

  /// Throws std::system_error.
  explicit LogIndex(const std::string& folder);
  ~LogIndex();
  LogIndex(const LogIndex&) = delete;
  LogIndex& operator=(const LogIndex&) = delete;

  const std::string& path() const { return path_; }
  Entries read() const;

 private:
  std::string path_;
};

}  // namespace gpuprofile::tool
