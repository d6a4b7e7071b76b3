// Runs another program so that, seen from outside, this process is that program.
#pragma once

#include <string>
#include <vector>

namespace gpuprofile::tool {

struct Ending {
  /// False if it could not be started, which has been said on stderr.
  bool started = true;
  /// As a shell gives it: 127 if it was not found, 126 if it could not be run, 128 plus a signal.
  int status = 0;
  /// The one that killed it, or 0.
  int signal = 0;
};

/// Runs it with this process's environment and descriptors, and waits as long as it takes.
/// Meanwhile each signal that asks a process to stop reaches the program once, and spares this one.
Ending run_program(std::vector<std::string> command);

/// Dies by the program's signal if there was one, and otherwise returns its status.
int end_likewise(const Ending& ending);

}  // namespace gpuprofile::tool
