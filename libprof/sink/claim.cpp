#include "sink/claim.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>

#include "sink/log_name.h"

namespace gpuprofile {
namespace {

/// A claim lasts for one write. Its age is checked, not a pid, which may be another host's.
bool is_abandoned(const std::string& marker) {
  constexpr time_t longest_claim_s = 60;
  struct stat status{};
  return lstat(marker.c_str(), &status) == 0 && time(nullptr) - status.st_mtime > longest_claim_s;
}

}  // namespace

Claim::Claim(const std::string& log_path, off_t log_size) {
  std::string stem = log_path + ".claim-" + std::to_string(log_size) + "-";
  stem.insert(file_name_start(stem), ".");
  // An abandoned marker is stepped over, because two processes could both remove it and both win.
  std::vector<std::string> tried;
  do {
    tried.push_back(stem + std::to_string(tried.size()));
    const int fd = open(tried.back().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
      close(fd);
      markers_ = std::move(tried);
      return;
    }
  } while (is_abandoned(tried.back()));
}

Claim::~Claim() {
  for (const std::string& marker : markers_) unlink(marker.c_str());
}

}  // namespace gpuprofile
