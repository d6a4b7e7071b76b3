#include "sink/log_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/clock.h"
#include "base/text.h"
#include "format/legacy_writer.h"
#include "sink/disk_use.h"

namespace gpuprofile {
namespace {

constexpr int append_flags = O_APPEND | O_CLOEXEC | O_NOFOLLOW;
constexpr std::string_view in_use = "is another process's log";

/// The descriptor that a name such as /dev/stdout stands for.
std::optional<int64_t> named_descriptor(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder)) return parse_natural(path.substr(folder.size()));
  }
  return std::nullopt;
}

int open_stream(const std::string& path) {
  // A duplicate shares its offset with the program's own output, so neither overwrites the other.
  if (const auto fd = named_descriptor(path)) return fcntl(*fd, F_DUPFD_CLOEXEC, 0);
  return open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

/// A pipe keeps a write in one piece only up to PIPE_BUF, and other ranks may share it.
int write_whole_lines(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t line_end = bytes.rfind('\n', PIPE_BUF - 1);
    const std::string_view piece =
        bytes.substr(0, line_end == std::string_view::npos ? PIPE_BUF : line_end + 1);
    if (const int error = write_all(fd, piece)) return error;
    bytes.remove_prefix(piece.size());
  }
  return 0;
}

std::string read_tail(int fd, off_t size) {
  std::string tail;
  lseek(fd, std::max<off_t>(0, size - static_cast<off_t>(Compression::tail_bytes)), SEEK_SET);
  read_up_to(fd, Compression::tail_bytes, tail);
  return tail;
}

LogFile::Opened append_to(const std::string& path, const struct stat& seen,
                          const Compression& compression) {
  constexpr std::string_view busy = "is in use, was cut off, or is not a log";
  if (seen.st_size == 0) return {.taken = "is empty, as another process's new log would be"};
  auto claim = std::make_unique<Claim>(path, seen.st_size);
  if (!claim->held()) return {.taken = busy};
  // Opened after the claim, since NFS shows other hosts' writes only to a fresh `open`.
  const int fd = open(path.c_str(), O_RDWR | append_flags);
  if (fd < 0) return {.taken = "cannot be written"};
  struct stat now{};
  const bool unchanged =
      fstat(fd, &now) == 0 && now.st_ino == seen.st_ino && now.st_size == seen.st_size;
  if (!unchanged || !compression.is_finished(read_tail(fd, now.st_size))) {
    close(fd);
    return {.taken = busy};
  }
  return {.file = std::make_unique<LogFile>(path, fd, false, std::move(claim))};
}

/// A table has no last line, so a lock tells that it is still being written. Where the file system
/// has no locks, the time of its last write is used instead.
bool is_locked_by_another(int fd) {
  return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/// Empty if the file may be emptied.
std::string_view reason_to_keep(int fd, Reuse reuse) {
  constexpr size_t header_bytes = 64;
  struct stat status{};
  std::string start;
  if (is_locked_by_another(fd)) return in_use;
  if (fstat(fd, &status) != 0 || !read_up_to(fd, header_bytes, start)) return "cannot be read";
  if (start.size() < header_bytes && trim(start).empty()) return "";
  if (reuse.rule == Reuse::only_if_empty) return "exists, and a table has room for one run only";
  if (!legacy::is_header(start)) return "is not a log";
  const Duration written =
      std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec);
  return written.count() > reuse.started_ns ? in_use : "";
}

LogFile::Opened replace(const std::string& path, Reuse reuse) {
  const int fd = open(path.c_str(), O_RDWR | append_flags);
  if (fd < 0) return {.taken = "cannot be written"};
  std::string_view taken = reason_to_keep(fd, reuse);
  if (taken.empty() && ftruncate(fd, 0) != 0) taken = "cannot be written";
  if (taken.empty()) return {.file = std::make_unique<LogFile>(path, fd, false)};
  close(fd);
  return {.taken = taken};
}

LogFile::Opened open_existing(const std::string& path, const Compression& compression,
                              Reuse reuse) {
  struct stat seen{};
  if (lstat(path.c_str(), &seen) != 0) return {.error = errno};
  if (!S_ISREG(seen.st_mode)) return {.taken = "is not a regular file"};
  if (seen.st_uid != geteuid()) return {.taken = "belongs to another user"};
  return reuse.rule == Reuse::append_if_finished ? append_to(path, seen, compression)
                                                 : replace(path, reuse);
}

}  // namespace

bool names_a_stream(const std::string& path) {
  struct stat status{};
  if (named_descriptor(path)) return true;
  if (stat(path.c_str(), &status) != 0) return false;
  const bool trusted = status.st_uid == geteuid() || status.st_uid == 0;
  return S_ISCHR(status.st_mode) || (S_ISFIFO(status.st_mode) && trusted);
}

int create_with_folders(const std::string& path, int flags, mode_t mode) {
  const auto attempt = [&] { return open(path.c_str(), O_WRONLY | O_CREAT | flags, mode); };
  if (const int fd = attempt(); fd >= 0 || errno != ENOENT) return fd;
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    const std::string folder = path.substr(0, end);
    if (access(folder.c_str(), F_OK) == 0) continue;
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return -1;
  }
  return attempt();
}

LogFile::Opened LogFile::open(const std::string& path, mode_t mode, const Compression& compression,
                              Reuse reuse) {
  const bool is_stream = names_a_stream(path);
  const int fd =
      is_stream ? open_stream(path) : create_with_folders(path, O_EXCL | append_flags, mode);
  if (fd < 0)
    return errno == EEXIST ? open_existing(path, compression, reuse) : Opened{.error = errno};
  // Another process may have found the new file empty, and taken it.
  if (!is_stream && reuse.rule != Reuse::append_if_finished &&
      (is_locked_by_another(fd) || lseek(fd, 0, SEEK_END) > 0)) {
    close(fd);
    return {.taken = in_use};
  }
  if (!is_stream) fchmod(fd, mode);  // The program's umask has no say in a mode that was chosen.
  return {.file = std::make_unique<LogFile>(path, fd, is_stream)};
}

LogFile::LogFile(std::string path, int fd, bool is_stream, std::unique_ptr<Claim> claim)
    : path_(std::move(path)), descriptor_(fd), is_stream_(is_stream), claim_(std::move(claim)) {
  if (const auto status = descriptor_.status()) size_ = status->st_size;
}

int LogFile::append(std::string_view bytes) {
  if (stream_error_ != 0) return stream_error_;
  auto status = descriptor_.status();
  // A new file at each try would fill the folder of a disk that only fails to answer.
  if (!status && errno != EBADF && errno != ESTALE) return errno;
  if (!status) {
    const int fd = is_stream_ ? open_stream(path_) : ::open(path_.c_str(), O_WRONLY | append_flags);
    if (fd < 0) return errno == ENOENT || errno == ELOOP ? gone : errno;
    if (descriptor_.replace(fd)) status = descriptor_.status();
    // A stream's name that now leads elsewhere leads to a file of the program's.
    if (!status) return is_stream_ ? EBADF : gone;
  }
  if (is_stream_) return stream_error_ = write_whole_lines(descriptor_.number(), bytes);
  if (!is_intact(*status)) return gone;

  if (const int error = write_all(descriptor_.number(), bytes)) {
    // Half a line or frame would spoil what follows it, so nothing may follow if it has to stay.
    const auto after = descriptor_.status();
    const bool is_torn = after && after->st_size != status->st_size &&
                         ftruncate(descriptor_.number(), status->st_size) != 0;
    return is_torn ? gone : error;
  }
  size_ = status->st_size + static_cast<off_t>(bytes.size());
  claim_.reset();
  return 0;
}

OptionalInt LogFile::free_bytes() const {
  const auto status = descriptor_.status();
  return status && S_ISREG(status->st_mode) ? free_bytes_at(descriptor_.number()) : std::nullopt;
}

bool LogFile::is_intact(const struct stat& status) const {
  // Some network file systems count no links at all.
  const bool removed = status.st_nlink == 0 && access(path_.c_str(), F_OK) != 0;
  const bool emptied = status.st_size == 0 && size_ > 0;
  const bool taken_over = claim_ && status.st_size != size_;
  return !removed && !emptied && !taken_over;
}

int append_shared_line(const std::string& path, mode_t mode, std::string_view line) {
  const int fd = create_with_folders(path, append_flags | O_NONBLOCK, mode);
  if (fd < 0) return errno;
  const int error = write_all(fd, line);
  close(fd);
  return error;
}

}  // namespace gpuprofile
