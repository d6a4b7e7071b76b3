// How large a mangled name becomes when it is spelt out.
#pragma once

#include <string_view>

namespace gpuprofile {

/// A mangled name can refer twice to a part that does the same, so 300 bytes can stand for
/// terabytes, and LLVM ends the process when it runs out of memory. False if the name does not
/// parse, or has more than `max_parts` parts once its references are followed.
bool signature_fits(std::string_view mangled, size_t max_parts);

}  // namespace gpuprofile
