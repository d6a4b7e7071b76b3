// Where a log's lines go: the file that was named, or the one that has to stand in for it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "record/message.h"
#include "sink/compression.h"
#include "sink/log_file.h"
#include "sink/scratch.h"

namespace gpuprofile {

struct Placement {
  /// A file or a folder, with its codes filled in.
  std::string name;
  /// The file's name if `name` is a folder.
  std::string name_in_folder;
  /// Relative names count from here, with its last slash, wherever the program moves to later.
  std::string working_folder;
  std::string index;
  mode_t mode = 0;
  std::string proc;
  Reuse reuse;
  /// A folder to write to until the end, or empty.
  std::string scratch;

  std::string absolute(const std::string& path) const {
    return path.starts_with('/') ? path : working_folder + path;
  }
};

/// Used by the writer thread alone. Opens the file at the first write, and again if it vanishes.
class Destination {
 public:
  /// The placement names a file. `opened` gets the file's name as the user would type it.
  Destination(Placement placement, Notify notify, std::function<void(std::string)> opened);

  /// False if the lines were not written; the first such time, a note says why. `essential` is the
  /// part of them that a file begun later has to repeat.
  bool write(std::string_view lines, std::string_view essential);
  bool write_end(std::string_view line);
  int64_t size_bytes() const { return size_bytes_; }
  int files_begun() const { return files_; }
  OptionalInt free_bytes() const { return file_ ? file_->free_bytes() : std::nullopt; }
  std::string absolute_path() const { return absolute(name_); }
  void release_descriptor();

  /// Moves the file out of the scratch folder, if it is in one. A note says why it could not.
  void gather(int64_t deadline_ns);
  bool is_in_scratch() const { return ticket_ != nullptr; }

 private:
  bool append(const std::function<std::string_view()>& bytes);
  void use_scratch();
  int open();
  int begin_file();
  void announce(std::string name);
  std::string absolute(const std::string& name) const { return placement_.absolute(name); }

  Placement placement_;
  Notify notify_;
  std::function<void(std::string)> opened_;
  std::string wanted_;
  Compression compression_;
  std::unique_ptr<Ticket> ticket_;
  std::unique_ptr<LogFile> file_;
  /// The name of the file that was opened last.
  std::string name_;
  int files_ = 0;
  int64_t size_bytes_ = 0;
  std::string essential_;
  bool lacks_essential_ = false;
  bool complained_ = false;
};

}  // namespace gpuprofile
