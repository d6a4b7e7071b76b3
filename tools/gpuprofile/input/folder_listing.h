// What is in a folder, and which parts of it could not be seen.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

namespace gpuprofile::tool {

struct UnlistedFolder {
  std::filesystem::path path;
  std::error_code cause;

  /// A sentence.
  std::string problem() const;
};

/// Both are sorted.
struct FolderListing {
  std::vector<std::filesystem::path> files;
  std::vector<UnlistedFolder> unlisted;
};

enum class Depth : uint8_t { top, all };

/// Its regular files whose paths are wanted. Links to folders are not followed. Throws Refusal if
/// `folder` itself cannot be listed.
FolderListing list_folder(const std::filesystem::path& folder, Depth depth,
                          const std::function<bool(const std::string&)>& is_wanted);

}  // namespace gpuprofile::tool
