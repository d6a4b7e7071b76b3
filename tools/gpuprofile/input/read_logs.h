// Reads a command's logs, several at once.
#pragma once

#include <vector>

#include "input/find_logs.h"
#include "input/readers/reading.h"
#include "model/inputs.h"

namespace gpuprofile::tool {

struct Reading {
  Inputs inputs;
  /// `status_refused` if a file that the user named could not be read, or none could.
  int status = status_fine;
};

/// A file that cannot be read is named on stderr, and costs only itself. Several are read at once,
/// but `sink` gets their records in order, from one thread at a time. A process counts once however
/// many copies there are of its log, and is checked against its `end` line.
Reading read_logs(const std::vector<FoundLog>& logs, const RecordSink& sink);

}  // namespace gpuprofile::tool
