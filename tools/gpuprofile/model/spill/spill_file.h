// Disk space for what does not fit in memory.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

namespace gpuprofile::tool {

/// A file in TMPDIR that has no name, so nothing is left behind however the process ends. Every
/// failure is a std::system_error.
class SpillFile {
 public:
  SpillFile();

  void append(std::span<const std::byte> bytes);
  void read(size_t offset, std::span<std::byte> bytes);
  size_t size() const { return size_; }

 private:
  void check(bool succeeded) const;

  std::string folder_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  size_t size_ = 0;
};

/// TMPDIR, or else /tmp.
std::string temporary_folder();

}  // namespace gpuprofile::tool
