// A bar on stderr while many logs are read. On anything but a terminal it does nothing.
#pragma once

#include <chrono>
#include <cstddef>

namespace gpuprofile::tool {

class Progress {
 public:
  explicit Progress(size_t logs);
  /// Wipes the bar.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(size_t done);

 private:
  size_t logs_;
  bool visible_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace gpuprofile::tool
