// Names for users whom the library could not name, since it never asks a directory server.
#pragma once

#include <map>
#include <string>

#include "record/records.h"

namespace gpuprofile::tool {

class UserNames {
 public:
  /// The process with its user's name, if the log at `path` belongs to its uid. Otherwise the log
  /// may come from a machine where that number is someone else.
  Process named(Process process, const std::string& path);

 private:
  std::map<int64_t, std::string> by_uid_;
};

}  // namespace gpuprofile::tool
