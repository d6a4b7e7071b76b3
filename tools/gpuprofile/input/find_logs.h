// Which files the operand LOGS stands for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"
#include "input/readers/stored_bytes.h"

namespace gpuprofile::tool {

Operands logs_operands();

/// "-" is stdin, and any other operand is a path.
std::string path_of_operand(const std::string& operand);

struct FoundLog {
  std::string path;
  /// The user named it, rather than a folder that it is in.
  bool named = true;
  /// If `path` is a folder that could not be listed, the sentence that says so.
  std::string problem;
  /// For a pipe that is to be read more than once.
  std::shared_ptr<PipeCopy> copy;
};

/// Each file once: those named, and the logs in and below the folders named. With no operand, the
/// newest log in the current folder. Names on stderr the logs that this leaves out. Throws Refusal
/// if an operand yields nothing.
std::vector<FoundLog> find_logs(const std::vector<std::string>& operands);

/// The logs in and below one folder, with nothing said. Throws Refusal if it cannot be listed.
std::vector<FoundLog> logs_below(const std::string& folder);

}  // namespace gpuprofile::tool
