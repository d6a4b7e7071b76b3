#include "export/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "export/audience.h"
#include "export/replacing.h"

namespace gpuprofile::tool {
namespace {

mode_t usual_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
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

}  // namespace gpuprofile::tool
