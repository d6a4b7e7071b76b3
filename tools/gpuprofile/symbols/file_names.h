// Short names for source files, for text that has to fit a terminal.
#pragma once

#include <set>

#include "model/stack_table.h"
#include "symbols/code_line.h"

namespace gpuprofile::tool {

class FileNames {
 public:
  explicit FileNames(const StackTable& stacks);

  /// A library's file from its package on, as in "transformers/trainer.py". Of any other, the least
  /// of its path that tells it from the user's other Python files.
  std::string_view of(const CodeLine& line) const;

 private:
  /// The user's Python files, by the last part of their paths.
  std::map<std::string_view, std::set<std::string_view>> namesakes_;
};

}  // namespace gpuprofile::tool
