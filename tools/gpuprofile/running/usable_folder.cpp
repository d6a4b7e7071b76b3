#include "running/usable_folder.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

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

}  // namespace gpuprofile::tool
