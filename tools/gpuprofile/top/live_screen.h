// A running job, on one screen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "top/live_job.h"

namespace gpuprofile::tool {

struct ScreenSize {
  size_t columns = 0;
  size_t rows = 0;
};

struct LiveScreen {
  const LiveJob& job;
  /// Sentences about the files.
  std::vector<std::string> problems;
  /// There is more in the logs than has been read.
  bool behind = false;
  /// Unix time.
  int64_t now_ns = 0;
  ScreenSize size;
};

/// It fits the size, and each line ends in a newline.
std::string live_text(const LiveScreen& screen, bool colour);

}  // namespace gpuprofile::tool
