// What the events and the other keys of a trace mean, from PyTorch 1.9 on.
#pragma once

#include <string>
#include <string_view>

#include "input/torch/trace.h"

namespace gpuprofile::tool::torch {

/// The trace cannot be read. `cause` follows the file's name in a sentence.
struct BadTrace {
  std::string cause;
};

// Each takes JSON text. They throw BadJson and BadTrace.
void add_event(std::string_view event, Trace& trace);
void add_member(std::string_view key, std::string_view value, Trace& trace);

}  // namespace gpuprofile::tool::torch
