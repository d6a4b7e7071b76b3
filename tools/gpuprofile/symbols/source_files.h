// The text of Python lines, from the files that are provably those that ran.
#pragma once

#include <string>
#include <vector>

#include "model/by_name.h"
#include "model/processes.h"
#include "symbols/code_line.h"

namespace gpuprofile::tool {

class SourceFiles {
 public:
  explicit SourceFiles(const Processes& processes);

  /// Without its indentation. Empty if the file may have changed since the first process began.
  std::string text_of(const CodeLine& line);

 private:
  const std::vector<std::string>& lines_in(std::string_view path);

  /// Unix time. Empty if some log does not say when its process began.
  std::optional<Total> first_start_ns_;
  ByName<std::vector<std::string>> files_;
  size_t kept_bytes_ = 0;
};

}  // namespace gpuprofile::tool
