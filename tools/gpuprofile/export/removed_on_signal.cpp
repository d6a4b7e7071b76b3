#include "export/removed_on_signal.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

namespace gpuprofile::tool {
namespace {

std::array<char, PATH_MAX> path_to_remove{};

void remove_and_end(int signal) {
  unlink(path_to_remove.data());
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

void remove_on_signal(const std::string& path) {
  if (path.empty()) return;
  path.copy(path_to_remove.data(), path_to_remove.size() - 1);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, remove_and_end) == SIG_IGN)
      static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

}  // namespace gpuprofile::tool
