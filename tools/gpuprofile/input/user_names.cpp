#include "input/user_names.h"

#include <pwd.h>
#include <sys/stat.h>

namespace gpuprofile::tool {

Process UserNames::named(Process process, const std::string& path) {
  struct stat status{};
  if (!process.user.empty() || !process.uid || stat(path.c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode) || *process.uid != status.st_uid)
    return process;
  const auto [found, is_new] = by_uid_.try_emplace(status.st_uid);
  if (const passwd* entry = is_new ? getpwuid(status.st_uid) : nullptr)
    found->second = entry->pw_name;
  process.user = found->second;
  return process;
}

}  // namespace gpuprofile::tool
