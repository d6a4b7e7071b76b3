#include "model/spill/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

namespace gpuprofile::tool {
namespace {

void check_spill(bool succeeded) {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::system_error(cause, "a log this long is sorted in a temporary file, and " +
                                     temporary_folder() +
                                     " cannot hold one (TMPDIR chooses another folder)");
}

}  // namespace

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

void SpillFile::append(std::span<const std::byte> bytes) {
  constexpr size_t most_without_a_file = size_t{4} << 20;
  constexpr size_t most_with_a_file = size_t{128} << 10;
  if (held_.size() >= (file_ ? most_with_a_file : most_without_a_file)) write_held();
  if (held_.empty()) held_.reserve(most_without_a_file + most_with_a_file);
  held_.insert(held_.end(), bytes.begin(), bytes.end());
}

void SpillFile::write_held() {
  if (!file_) {
    std::string path = temporary_folder() + "/gpuprofile-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    check_spill(descriptor >= 0);
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "a+b"));
    check_spill(file_ != nullptr);
  }
  check_spill(std::fwrite(held_.data(), 1, held_.size(), file_.get()) == held_.size() &&
              std::fflush(file_.get()) == 0);
  written_ += held_.size();
  held_.clear();
}

void SpillFile::read(size_t offset, std::span<std::byte> bytes) const {
  const size_t in_file = std::min(written_ - std::min(offset, written_), bytes.size());
  check_spill(in_file == 0 || std::cmp_equal(pread(fileno(file_.get()), bytes.data(), in_file,
                                                   static_cast<off_t>(offset)),
                                             in_file));
  if (in_file < bytes.size())
    std::memcpy(&bytes[in_file], &held_.at(offset + in_file - written_), bytes.size() - in_file);
}

}  // namespace gpuprofile::tool
