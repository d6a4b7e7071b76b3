// The temporary files of a run, and a place for them, which must not depend on TMPDIR being right.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

namespace gpuprofile::tool {

/// The first of TMPDIR, /tmp, /var/tmp and /dev/shm that takes a file, as an absolute path.
/// Batch jobs often inherit a TMPDIR that exists only on the node that they were submitted from.
std::optional<std::string> usable_temporary_folder();

/// For a message, when there is none.
inline constexpr auto no_usable_folder = "none of TMPDIR, /tmp, /var/tmp and /dev/shm takes a file";

/// Which logs a run wrote, whatever they were named and wherever its processes moved to.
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
