#include "sink/disk_use.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <memory>

#include "sink/log_name.h"

namespace gpuprofile {
namespace {

OptionalInt free_bytes_of(const struct statvfs& disk) {
  // ramfs and many FUSE file systems give 0 for everything.
  if (disk.f_blocks == 0) return std::nullopt;
  // Others give the largest number that fits.
  constexpr double plenty = 1e18;
  return static_cast<int64_t>(std::min(static_cast<double>(disk.f_bavail) * disk.f_frsize, plenty));
}

bool has_a_logs_name(std::string_view name) {
  return name.ends_with(".jsonl") || name.ends_with(".jsonl.zst") ||
         name.starts_with("gpu_profile_") || name.starts_with("cuda_profile");
}

}  // namespace

OptionalInt free_bytes_at(int fd) {
  struct statvfs disk{};
  return fstatvfs(fd, &disk) == 0 ? free_bytes_of(disk) : std::nullopt;
}

OptionalInt free_bytes_at(std::string path) {
  struct statvfs disk{};
  while (statvfs((path + "/").c_str(), &disk) != 0) {
    const size_t slash = path.rfind('/');
    if ((errno != ENOENT && errno != ENOTDIR) || slash == std::string::npos) return std::nullopt;
    path.resize(slash);
  }
  return free_bytes_of(disk);
}

int64_t bytes_of_fresh_logs_beside(const std::string& path) {
  constexpr time_t fresh_s = 60;
  // The folder may be a data set's, with millions of files.
  constexpr int most_entries = 4096;
  const size_t name_start = file_name_start(path);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.substr(0, name_start).c_str()),
                                                   closedir);
  int64_t bytes = 0;
  for (int seen = 0; folder && seen < most_entries; ++seen) {
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    if (!has_a_logs_name(entry->d_name) || path.substr(name_start) == entry->d_name) continue;
    struct stat status{};
    if (fstatat(dirfd(folder.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        time(nullptr) - status.st_mtime <= fresh_s)
      bytes += status.st_size;
  }
  return bytes;
}

}  // namespace gpuprofile
