// A running process that the user names by its id.
#pragma once

#include <sys/types.h>

#include <string>

namespace gpuprofile::tool {

struct Target {
  pid_t pid = 0;
  /// Its real user id, which names its control folder.
  uid_t owner = 0;
  std::string name;

  /// "process 4242 (python)"
  std::string title() const;
};

/// Throws Refusal unless `pid` is the id of a process, or of one of its threads.
Target find_target(const std::string& pid);

/// Whether the library's collector thread runs in it.
bool is_profiled(pid_t pid);
/// Throws a Refusal that says why it may not be.
void require_profiled(const Target& target);

/// A sentence that names this user's processes that are being profiled. For root, everyone's.
std::string list_profiled(uid_t user);

}  // namespace gpuprofile::tool
