#include "running/log_index.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

namespace gpuprofile::tool {

LogIndex::LogIndex(const std::string& folder) : path_(folder + "/gpuprofile-XXXXXX") {
  const int descriptor = mkstemp(path_.data());
  if (descriptor < 0) {
    const std::error_code cause(errno, std::generic_category());
    throw std::system_error(cause, "cannot make a temporary file in " + folder);
  }
  close(descriptor);
}

LogIndex::~LogIndex() { unlink(path_.c_str()); }

LogIndex::Entries LogIndex::read() const {
  Entries entries;
  std::map<std::string, std::string> latest;
  std::ifstream file(path_);
  for (std::string proc, path; std::getline(file, proc, ' ') && std::getline(file, path);) {
    // A log that was moved out of a scratch folder has a second line.
    const std::string earlier = std::exchange(latest[proc], path);
    if (!earlier.empty() && access(earlier.c_str(), F_OK) != 0) entries.paths.erase(earlier);
    entries.procs.insert(proc);
    entries.paths.insert(path);
  }
  return entries;
}

}  // namespace gpuprofile::tool
