// What the library repeats in a new file, if a log is removed or emptied while it is written.
#pragma once

#include "record/records.h"

namespace gpuprofile {

/// Only the first `lasting_definitions` of these are repeated.
inline bool defines_stack(const Record& record) {
  return holds_any<Module, StackFrame, CallStack>(record);
}

inline bool is_preamble(const Record& record) {
  // A member's first line has no time, and the later ones say how far it has come.
  if (const auto* member = std::get_if<Communicator>(&record)) return !member->time_ns;
  return holds_any<Process, Device, Context, Symbol, Counter, Note, Unseen>(record) ||
         defines_stack(record);
}

}  // namespace gpuprofile
