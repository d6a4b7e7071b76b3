#include "model/spill/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace gpuprofile::tool {

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

SpillFile::SpillFile() : folder_(temporary_folder()), file_(nullptr, std::fclose) {
  std::string path = folder_ + "/gpuprofile-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  check(descriptor >= 0);
  unlink(path.c_str());
  file_.reset(fdopen(descriptor, "a+b"));
  check(file_ != nullptr);
}

void SpillFile::append(std::span<const std::byte> bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size() &&
        std::fflush(file_.get()) == 0);
  size_ += bytes.size();
}

void SpillFile::read(size_t offset, std::span<std::byte> bytes) {
  check(pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset)) ==
        std::ssize(bytes));
}

void SpillFile::check(bool succeeded) const {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::system_error(cause, "a log this long is sorted in a temporary file, and " + folder_ +
                                     " cannot hold one (TMPDIR chooses another folder)");
}

}  // namespace gpuprofile::tool
