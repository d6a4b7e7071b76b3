// Which process each line of a log belongs to.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/readers/jsonl_parser.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool::jsonl {

/// Gives each line its process. One that has no id is called after its place in the file.
class Owners {
 public:
  explicit Owners(const std::string& path) : path_(path), last_(unnamed()) {}

  std::string_view of(const Line& line) {
    if (const auto* process = std::get_if<Process>(&line.record)) {
      check_format(*process);
      last_ = line.proc.empty() ? unnamed() : line.proc;
      ++processes_;
    }
    return line.proc.empty() ? last_ : line.proc;
  }

 private:
  std::string unnamed() const { return path_ + "#" + std::to_string(processes_); }

  void check_format(const Process& process) const {
    if (process.format <= log_format) return;
    throw ReadError(path_ + " is a log of format " + std::to_string(process.format) +
                    ", and this gpuprofile reads up to format " + std::to_string(log_format) +
                    ". Read it with a newer gpuprofile.");
  }

  std::string path_;
  int64_t processes_ = 0;
  std::string last_;
};

}  // namespace gpuprofile::tool::jsonl
