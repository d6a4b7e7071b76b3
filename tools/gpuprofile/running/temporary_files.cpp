#include "running/temporary_files.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

#include "model/spill/spill_file.h"

namespace gpuprofile::tool {
namespace {

/// A full disk still takes an empty file, so a byte is written.
bool takes_a_file(const std::string& folder) {
  std::string path = folder + "/gpuprofile-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) return false;
  unlink(path.c_str());
  // Under `ulimit -f 0` the write would otherwise end this process.
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const bool written = write(descriptor, "\n", 1) == 1;
  static_cast<void>(std::signal(SIGXFSZ, handler));
  return close(descriptor) == 0 && written;
}

}  // namespace

std::optional<std::string> usable_temporary_folder() {
  const std::string chosen = temporary_folder();
  for (const char* folder : {chosen.c_str(), "/tmp", "/var/tmp", "/dev/shm"}) {
    if (takes_a_file(folder)) return std::filesystem::absolute(folder);
  }
  return std::nullopt;
}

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
