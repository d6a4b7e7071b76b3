// Gives modules, frames and stacks their ids.
#pragma once

#include <functional>

#include "record/records.h"

namespace gpuprofile {

/// A process's first modules, frames and stacks, this many in all, are never dropped, and are
/// repeated in a new file. That keeps them in memory, so later ones are written like any other
/// line.
inline constexpr size_t lasting_definitions = 8192;

/// Takes each record once it has its id. A record comes again each time that it is interned.
using Define = std::function<void(int64_t id, const Record& record)>;

// Each returns the id.
int64_t intern(Module module, const Define& define);
int64_t intern(StackFrame frame, const Define& define);
int64_t intern(CallStack stack, const Define& define);

}  // namespace gpuprofile
