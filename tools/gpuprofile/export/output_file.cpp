#include "export/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "export/replacing.h"
#include "input/find_logs.h"

namespace gpuprofile::tool {
namespace {

mode_t usual_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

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

/// The permissions that `output`, a file of this group, may have at most if nobody is to read it
/// who cannot read all of `logs`.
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

std::array<char, PATH_MAX> path_to_remove{};

void remove_and_end(int signal) {
  unlink(path_to_remove.data());
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : path_(path), file_(nullptr, gzclose) {
  const int descriptor = open_path();
  check(descriptor >= 0);
  // Exports are large, so a quick level. With T, zlib writes the bytes as they are.
  file_.reset(gzdopen(descriptor, path.ends_with(".gz") ? "w3" : "wT"));
  check(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

int OutputFile::open_path() {
  if (path_.empty() || path_ == "-" || path_ == "/dev/stdout") {
    path_ = "the output";
    return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  }
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) return open_draft(usual_mode());
  if (!S_ISREG(status.st_mode)) return open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  refuse_to_replace_a_log(path_);
  // A link stays a link, and what it leads to is replaced.
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path_.c_str(), nullptr), std::free);
  check(real != nullptr && access(real.get(), W_OK) == 0);
  path_ = real.get();
  return open_draft(status.st_mode & 0777U);
}

int OutputFile::open_draft(mode_t mode) {
  std::string name = path_.substr(0, path_.rfind('/') + 1) + ".gpuprofile-XXXXXX";
  const int descriptor = mkstemp(name.data());
  check(descriptor >= 0);
  draft_ = name;
  mode_ = mode;
  mark_as_output(descriptor);
  return descriptor;
}

void OutputFile::keep_as_private_as(const std::vector<FoundLog>& logs) {
  if (draft_.empty()) return;
  struct stat status{};
  check(stat(draft_.c_str(), &status) == 0);
  mode_ &= widest_mode_for(draft_, status.st_gid, logs);
}

void OutputFile::write(std::string_view text) {
  check(gzfwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

void OutputFile::commit() {
  check(gzclose(file_.release()) == Z_OK);
  if (draft_.empty()) return;
  chmod(draft_.c_str(), mode_);
  // A job may have begun a log of this name meanwhile.
  refuse_to_replace_a_log(path_);
  check(std::rename(draft_.c_str(), path_.c_str()) == 0);
  draft_.clear();
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

void remove_on_signal(const std::string& path) {
  if (path.empty()) return;
  path.copy(path_to_remove.data(), path_to_remove.size() - 1);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, remove_and_end) == SIG_IGN)
      static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

}  // namespace gpuprofile::tool
