// What every command that takes LOGS does with them.
#pragma once

#include <string>
#include <vector>

#include "commands/command.h"
#include "format/readers/reading.h"
#include "render/report.h"

namespace gpuprofile {

Operands logs_operands();
/// For Report::top.
Option top_option();

struct FoundLog {
  std::string path;
  /// The user named it, rather than a folder that it is in.
  bool named = true;
  /// If `path` is a folder that could not be listed, the sentence that says so.
  std::string problem;
};

/// Each file once: those named, and the logs in and below the folders named. With no operand, the
/// newest log in the current folder. Names on stderr the logs that this leaves out. Throws Refusal
/// if an operand yields nothing.
std::vector<FoundLog> find_logs(const std::vector<std::string>& operands);

/// The logs in and below one folder, with nothing said. Throws Refusal if it cannot be listed.
std::vector<FoundLog> logs_below(const std::string& folder);

struct Reading {
  Inputs inputs;
  /// `status_refused` if a file that the user named could not be read, or none could.
  int status = status_fine;
};

/// A file that cannot be read is named on stderr, and costs only itself. Several are read at once,
/// but `sink` gets their records in order, from one thread at a time.
Reading read_logs(const std::vector<FoundLog>& logs, const RecordSink& sink);

}  // namespace gpuprofile
