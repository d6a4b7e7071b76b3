#include "sink/destinations.h"

#include <sys/stat.h>

#include "sink/log_name.h"

namespace gpuprofile {
namespace {

/// The descriptors are the program's to use, and it may make contexts without end.
constexpr int64_t max_open_files = 16;

Placement with_file_name(Placement placement) {
  std::string& name = placement.name;
  struct stat status{};
  const std::string path = placement.absolute(name);
  const bool may_exist = path.find(context_mark) == std::string::npos;
  if (may_exist && stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
      !name.ends_with('/'))
    name += '/';
  if (name.ends_with('/')) name += placement.name_in_folder;
  return placement;
}

}  // namespace

Destinations::Destinations(Placement placement, Notify notify,
                           std::function<void(std::string)> opened)
    : placement_(with_file_name(std::move(placement))),
      notify_(std::move(notify)),
      opened_(std::move(opened)),
      is_numbered_(placement_.name.find(context_mark) != std::string::npos) {}

bool Destinations::write(int64_t file, std::string_view lines, std::string_view essential) {
  if (!is_numbered_ && std::exchange(file, 0) != 0) {
    // Scripts break on a second header.
    lines.remove_prefix(essential.size());
    essential = "";
  }
  Destination& destination = of(file);
  const int64_t before = destination.size_bytes();
  const bool written = destination.write(lines, essential);
  size_bytes_ += destination.size_bytes() - before;
  if (file >= max_open_files) destination.release_descriptor();
  return written;
}

Destination& Destinations::of(int64_t file) {
  if (const auto found = files_.find(file); found != files_.end()) return found->second;
  Placement own = placement_;
  for (size_t at = 0; (at = own.name.find(context_mark)) != std::string::npos;)
    own.name.replace(at, 1, std::to_string(file));
  const auto opened = [this, file](const std::string& name) {
    if (file == 0) first_name_ = name;
    const size_t others = files_.size() - 1;
    opened_(others == 0 ? name : first_name_ + " and " + std::to_string(others) + " more");
  };
  return files_.try_emplace(file, std::move(own), notify_, opened).first->second;
}

}  // namespace gpuprofile
