// Telling the user's own Python code from the rest, by the name of its file.
#pragma once

#include <string_view>

#include "record/kinds.h"

namespace gpuprofile {

struct PythonProgram {
  /// The interpreter, as it was called.
  std::string_view python;
  /// The file of the stack's outermost frame, if the user started that.
  std::string_view main_file;
};

FrameOwner owner_of(std::string_view file, const PythonProgram& program);

}  // namespace gpuprofile
