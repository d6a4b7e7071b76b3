// A function that ends by launching a kernel may jump to the stub, and so be on no stack. Its
// caller's line would then be taken for the launch.
#pragma once

#include "symbols/object_file.h"

namespace gpuprofile::tool {

struct TailCalls {
  /// The return addresses that the jumps would have left as calls, innermost first.
  std::vector<uint64_t> addresses;
  /// The function that was called, if it left by jumps that cannot be traced.
  std::string_view lost_in;
};

/// What lies between a frame and the next one in, whose return address is `callee` if it is in the
/// same file.
TailCalls tail_calls_at(const ObjectFile& file, uint64_t return_address,
                        std::optional<uint64_t> callee);

}  // namespace gpuprofile::tool
