#include "settings/control.h"

#include <sys/stat.h>

#include "base/proc_status.h"

namespace gpuprofile {

bool is_private_folder(const std::string& path, uid_t user) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == user &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

// Not under TMPDIR or XDG_RUNTIME_DIR, which differ between a job and a login on its node.
std::string control_folder(uid_t user) { return "/tmp/gpuprofile-" + std::to_string(user); }

std::string control_name(pid_t pid, bool start) {
  const auto status = read_proc_status("/proc/" + std::to_string(pid));
  if (!status) return "";
  return std::to_string(pid) + "-" + std::to_string(status->start_ticks) +
         (start ? ".start" : ".stop");
}

}  // namespace gpuprofile
