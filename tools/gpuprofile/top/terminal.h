// The whole terminal, on loan until the user or a signal asks for it back.
#pragma once

#include <termios.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string_view>

#include "top/live_screen.h"

namespace gpuprofile::tool {

/// Signals are taken only in `wait`, so none leaves the terminal as it should not be.
class Terminal {
 public:
  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  static ScreenSize size();
  /// Replaces what is shown with these lines, which must fit.
  static void show(std::string_view lines);
  /// Returns early on a key or a new size. False if it is time to quit.
  bool wait(std::chrono::milliseconds longest);

 private:
  void borrow();
  void give_back();
  bool take_signal();

  sigset_t mask_before_{};
  int signals_ = -1;
  /// Empty if stdin is no terminal, and so has no keys.
  std::optional<termios> modes_before_;
};

}  // namespace gpuprofile::tool
