// The text of the lines that kernels were compiled from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cubin/line_table.h"
#include "record/kinds.h"

namespace gpuprofile::capture {

/// It reads each file once, while the program runs: after that, whoever tunes a kernel edits it.
class SourceText {
 public:
  struct Line {
    std::string text;
    /// Why it has no text.
    SourceGap gap{};
  };

  Line of(const cubin::SourcePlace& place);

 private:
  struct File {
    std::vector<std::string> lines;
    SourceGap gap{};
  };

  static File read(const cubin::SourceFile& file);

  std::map<const cubin::SourceFile*, File> files_;
  size_t kept_bytes_ = 0;
};

}  // namespace gpuprofile::capture
