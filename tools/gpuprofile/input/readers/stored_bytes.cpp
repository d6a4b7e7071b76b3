#include "input/readers/stored_bytes.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "input/readers/reading.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t read_ahead_bytes = size_t{64} * 1024;

FILE* open_for_reading(const std::string& path) {
  if (path != stdin_path) return std::fopen(path.c_str(), "rbe");
  // Opening it by name fails where stdin is a socket, or was opened by another user.
  const int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "rb");
}

}  // namespace

StoredBytes::StoredBytes(std::string path, PipeCopy* copy)
    : path_(std::move(path)), file_(nullptr, std::fclose), copy_(copy) {
  if (copy_ != nullptr && std::exchange(copy_->was_opened, true)) return;
  file_.reset(open_for_reading(path_));
  if (!file_) fail_with_errno();
}

std::string_view StoredBytes::peek(size_t count) {
  if (buffer_.size() - used_ < count && (!file_ || std::feof(file_.get()) == 0)) {
    buffer_.erase(0, std::exchange(used_, 0));
    const size_t kept = buffer_.size();
    buffer_.resize(count + read_ahead_bytes);
    buffer_.resize(kept + read_file(std::span(buffer_).subspan(kept)));
  }
  return std::string_view(buffer_).substr(used_);
}

void StoredBytes::skip(size_t count) {
  used_ += count;
  offset_ += static_cast<int64_t>(count);
}

size_t StoredBytes::read(std::span<char> out) {
  const size_t buffered = buffer_.copy(out.data(), out.size(), used_);
  skip(buffered);
  const size_t direct = read_file(out.subspan(buffered));
  offset_ += static_cast<int64_t>(direct);
  return buffered + direct;
}

void StoredBytes::seek(int64_t offset) {
  if (fseeko(file_.get(), offset, SEEK_SET) != 0) fail_with_errno();
  buffer_.clear();
  used_ = 0;
  offset_ = offset;
}

void StoredBytes::fail_with_errno() const {
  const std::error_code cause(errno, std::generic_category());
  throw ReadError("cannot read " + path_ + ": " + cause.message() + ".");
}

size_t StoredBytes::read_file(std::span<char> out) {
  if (!file_) return read_copy(out);
  if (std::feof(file_.get()) != 0) return 0;
  const size_t size = std::fread(out.data(), 1, out.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_with_errno();
  try {
    if (copy_ != nullptr && copy_->problem.empty())
      copy_->bytes.append(std::as_bytes(out.first(size)));
  } catch (const std::system_error& error) {
    copy_->problem = error.what();
  }
  return size;
}

size_t StoredBytes::read_copy(std::span<char> out) {
  if (!copy_->problem.empty())
    throw ReadError("cannot read " + path_ + " again: " + copy_->problem + ".");
  const size_t size = std::min(out.size(), copy_->bytes.size() - copy_read_);
  copy_->bytes.read(std::exchange(copy_read_, copy_read_ + size),
                    std::as_writable_bytes(out.first(size)));
  return size;
}

}  // namespace gpuprofile::tool
