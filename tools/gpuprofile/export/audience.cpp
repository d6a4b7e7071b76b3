#include "export/audience.h"

#include <sys/stat.h>

#include <filesystem>
#include <set>

namespace gpuprofile::tool {
namespace {

/// Of the output's classes, those whose members all have `right`, such as S_IROTH, on a file.
mode_t classes_with(mode_t right, const struct stat& file, gid_t group) {
  const bool group_has_it = (file.st_mode & (right << 3U)) != 0;
  const bool others_have_it = (file.st_mode & right) != 0;
  if (group_has_it && others_have_it) return S_IRWXU | S_IRWXG | S_IRWXO;
  return group_has_it && file.st_gid == group ? S_IRWXU | S_IRWXG : S_IRWXU;
}

/// Adds the folders above `file` to `known`, and returns those that were not in it.
std::vector<std::filesystem::path> add_folders_above(const std::string& file,
                                                     std::set<std::filesystem::path>& known) {
  std::error_code has_none;
  std::vector<std::filesystem::path> added;
  for (auto folder = std::filesystem::canonical(file, has_none).parent_path();
       !folder.empty() && known.insert(folder).second; folder = folder.parent_path())
    added.push_back(folder);
  return added;
}

}  // namespace

mode_t widest_mode_for(const std::string& output, gid_t group, const std::vector<FoundLog>& logs) {
  // A folder that the output is in as well guards both alike.
  std::set<std::filesystem::path> folders;
  add_folders_above(output, folders);

  mode_t mode = S_IRWXU | S_IRWXG | S_IRWXO;
  for (const FoundLog& log : logs) {
    struct stat status{};
    // A pipe does not say who could read the file behind it.
    if (stat(log.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return S_IRWXU;
    mode &= classes_with(S_IROTH, status, group);
    for (const std::filesystem::path& folder : add_folders_above(log.path, folders)) {
      if (stat(folder.c_str(), &status) != 0) return S_IRWXU;
      mode &= classes_with(S_IXOTH, status, group);
    }
  }
  return mode;
}

}  // namespace gpuprofile::tool
