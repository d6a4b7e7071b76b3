#include "sink/scratch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>

#include "base/clock.h"
#include "base/text.h"
#include "sink/log_file.h"
#include "sink/log_name.h"

namespace gpuprofile {
namespace {

constexpr size_t piece_bytes = size_t{1} << 20U;
constexpr int reading = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

bool is_own_file(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

std::nullptr_t fail(int fd, int error) {
  if (fd >= 0) close(fd);
  errno = error;
  return nullptr;
}

/// Like `rename`, but EEXIST if the name is taken.
int rename_to_new(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  // NFS and Lustre lack the flag.
  if (errno != EINVAL && errno != ENOSYS) return errno;
  if (link(from.c_str(), to.c_str()) != 0) return errno;
  unlink(from.c_str());
  return 0;
}

/// Gives `take` each piece of the file, the last one empty, for as long as it returns zero.
int each_piece(const std::string& path, int64_t deadline_ns, auto take) {
  const int fd = open(path.c_str(), reading);
  if (fd < 0) return errno;
  const Descriptor file(fd);
  std::string piece;
  do {
    piece.clear();
    if (monotonic_ns() > deadline_ns) return ETIMEDOUT;
    if (!file.status() || !read_up_to(file.number(), piece_bytes, piece)) return errno;
    if (const int error = take(piece)) return error;
  } while (!piece.empty());
  return 0;
}

/// Zero if the two hold the same, as they do when a gather was cut off at its last step.
int compare(const std::string& path, const std::string& other_path, int64_t deadline_ns) {
  const int fd = open(other_path.c_str(), reading);
  if (fd < 0) return EEXIST;
  const Descriptor other(fd);
  return each_piece(path, deadline_ns, [&](const std::string& piece) {
    std::string theirs;
    return read_up_to(other.number(), piece_bytes, theirs) && theirs == piece ? 0 : EEXIST;
  });
}

/// Zero only once the copy is on the disk.
int copy_whole(const std::string& from, const std::string& to, int64_t deadline_ns) {
  struct stat before{};
  if (lstat(from.c_str(), &before) != 0) return errno;
  unlink(to.c_str());
  const int fd = create_with_folders(to, O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return errno;
  const Descriptor out(fd);
  fchmod(out.number(), before.st_mode & 0777U);
  const int error = each_piece(from, deadline_ns, [&](const std::string& piece) {
    return out.status() ? write_all(out.number(), piece) : errno;
  });
  if (error != 0) return error;
  if (fsync(out.number()) != 0) return errno;
  // A writer whose program closed our descriptors has lost its lock, and may be writing still.
  struct stat after{};
  return lstat(from.c_str(), &after) == 0 && after.st_size == before.st_size ? 0 : EBUSY;
}

}  // namespace

std::unique_ptr<Ticket> Ticket::issue(const std::string& folder, const std::string& proc,
                                      const std::string& destination) {
  const std::string log = folder + (folder.ends_with('/') ? "" : "/") + proc + "-" +
                          destination.substr(file_name_start(destination));
  const std::string path = log + std::string(suffix);
  const int fd = create_with_folders(path, O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return nullptr;
  flock(fd, LOCK_EX);
  if (const int error = write_all(fd, destination + "\n")) {
    unlink(path.c_str());
    return fail(fd, error);
  }
  return std::make_unique<Ticket>(fd, log, destination);
}

std::unique_ptr<Ticket> Ticket::take_up(const std::string& path) {
  const std::string log = path.substr(0, path.size() - suffix.size());
  // Anyone may leave files in a shared folder, and a ticket says where to write.
  struct stat status{};
  if (lstat(log.c_str(), &status) == 0 && !is_own_file(status)) return fail(-1, EPERM);
  const int fd = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0) return fail(-1, errno == EACCES || errno == ELOOP ? EPERM : errno);
  if (fstat(fd, &status) != 0 || !is_own_file(status)) return fail(fd, EPERM);
  if (flock(fd, LOCK_EX | LOCK_NB) != 0) return fail(fd, errno);
  std::string text;
  if (!read_up_to(fd, PATH_MAX, text)) return fail(fd, errno);
  if (!text.starts_with('/') || !text.ends_with('\n')) return fail(fd, EBADMSG);
  text.pop_back();
  return std::make_unique<Ticket>(fd, log, text);
}

int Ticket::gather(int64_t deadline_ns) {
  const std::string ticket = log_ + std::string(suffix);
  if (access(log_.c_str(), F_OK) != 0 && errno == ENOENT) {
    unlink(ticket.c_str());
    return ENODATA;
  }
  // The log's own name starts with its process's id.
  const std::string name = log_.substr(file_name_start(log_));
  const std::string beside = sibling_name(destination_, name.substr(0, name.find('-')));
  // An earlier gather may have got as far as that name.
  int error = access(beside.c_str(), F_OK) == 0 ? EEXIST : move_to(destination_, deadline_ns);
  if (error == EEXIST) {
    error = move_to(beside, deadline_ns);
    if (error == 0) destination_ = beside;
  }
  if (error == 0) unlink(ticket.c_str());
  return error;
}

int Ticket::move_to(const std::string& to, int64_t deadline_ns) const {
  struct stat there{};
  if (lstat(to.c_str(), &there) == 0) {
    if (const int error = compare(log_, to, deadline_ns)) return error;
  } else if (rename_to_new(log_, to) != 0) {
    // Under a name that no reader looks at, until it is whole.
    const std::string draft =
        to.substr(0, file_name_start(to)) + "." + log_.substr(file_name_start(log_)) + ".part";
    int error = copy_whole(log_, draft, deadline_ns);
    if (error == 0) error = rename_to_new(draft, to);
    if (error != 0) unlink(draft.c_str());
    if (error != 0) return error;
  }
  unlink(log_.c_str());
  return 0;
}

}  // namespace gpuprofile
