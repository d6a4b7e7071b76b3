// Disk space for what does not fit in memory.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gpuprofile::tool {

/// Its first few megabytes are kept in memory, so a short log needs no disk. The rest go to a file
/// in TMPDIR that has no name, so nothing is left behind however the process ends. Every failure is
/// a std::system_error, after which all that was appended before can still be read.
class SpillFile {
 public:
  void append(std::span<const std::byte> bytes);
  void read(size_t offset, std::span<std::byte> bytes) const;
  size_t size() const { return written_ + held_.size(); }

 private:
  void write_held();

  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  size_t written_ = 0;
  /// What follows those in the file.
  std::vector<std::byte> held_;
};

/// TMPDIR, or else /tmp.
std::string temporary_folder();

}  // namespace gpuprofile::tool
