// Where an export goes: stdout, or a file that appears whole or not at all.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/find_logs.h"

struct gzFile_s;

namespace gpuprofile::tool {

/// Every failure is a std::system_error that names the file, or a Refusal to replace a log.
class OutputFile {
 public:
  /// An empty path or "-" is stdout. A pipe or a device is written to as it is. A name that
  /// ends in .gz is packed with gzip.
  explicit OutputFile(const std::string& path);
  /// Without a `commit`, what was there before is left as it was.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Lets nobody read the file who cannot read all of `logs`.
  void keep_as_private_as(const std::vector<FoundLog>& logs);

  /// Buffered, so small pieces are fine.
  void write(std::string_view text);
  void commit();
  /// The name that the file has until `commit`. Empty for a stream.
  const std::string& draft() const { return draft_; }

 private:
  /// These two give a descriptor, or -1.
  int open_path();
  int open_draft(mode_t mode);
  void check(bool succeeded) const;

  std::string path_;
  std::string draft_;
  /// What the draft's permissions become. Until then only its owner can open it.
  mode_t mode_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// A signal that ends the command runs no destructor, so a draft would stay behind.
/// From now on, Ctrl-C and its like remove that file before they end the process. A signal that is
/// being ignored stays so. Call it once; an empty path does nothing.
void remove_on_signal(const std::string& path);

}  // namespace gpuprofile::tool
