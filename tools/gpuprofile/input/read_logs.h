// Reads a command's logs, on all cores.
#pragma once

#include <functional>
#include <optional>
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

struct SharedSink {
  /// Takes the records in order, from one thread at a time. With a `worker`, the record lasts until
  /// that worker's next `catch_up`.
  std::function<void(std::string_view proc, const Record&, std::optional<size_t> worker)> add;
  /// For what `add` can leave for later. Several workers are in it at once.
  std::function<void(size_t worker)> catch_up = [](size_t /*worker*/) {};
};

/// A file that cannot be read is named on stderr, and costs only itself. A process counts once
/// however many copies there are of its log, and is checked against its `end` line. Reading
/// them `again` says nothing.
Reading read_logs(const std::vector<FoundLog>& logs, const SharedSink& sink, bool again = false);

}  // namespace gpuprofile::tool
