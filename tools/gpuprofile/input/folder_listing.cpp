#include "input/folder_listing.h"

#include <algorithm>
#include <utility>

#include "cli/command.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

std::string UnlistedFolder::problem() const {
  return formatted("cannot list {}: {}. Any logs in it are left out.", path.native(),
                   cause.message());
}

FolderListing list_folder(const std::filesystem::path& folder, Depth depth,
                          const std::function<bool(const std::string&)>& is_wanted) {
  using Walker = std::filesystem::directory_iterator;
  FolderListing listing;
  for (std::vector pending{folder}; !pending.empty();) {
    const std::filesystem::path next = std::move(pending.back());
    pending.pop_back();
    std::error_code error;
    for (Walker entry(next, error); !error && entry != Walker(); entry.increment(error)) {
      std::error_code vanished;
      if (!entry->is_symlink(vanished) && entry->is_directory(vanished)) {
        if (depth == Depth::all) pending.push_back(entry->path());
      } else if (is_wanted(entry->path().native()) && entry->is_regular_file(vanished)) {
        listing.files.push_back(entry->path());
      }
    }
    if (!error) continue;
    if (next == folder)
      throw Refusal(formatted("cannot list {}: {}.", folder.native(), error.message()));
    if (error != std::errc::no_such_file_or_directory)
      listing.unlisted.push_back({.path = next, .cause = error});
  }
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.unlisted, {}, &UnlistedFolder::path);
  return listing;
}

}  // namespace gpuprofile::tool
