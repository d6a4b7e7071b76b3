// Results go to stdout, and all else to stderr.
#pragma once

#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

#include "text/columns.h"

namespace gpuprofile::tool {

/// Throws if it cannot be written, as on a full disk.
inline void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

inline void print_to_stderr(std::string_view text) {
  // There is nowhere left to say that this failed.
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

/// Writes "gpuprofile: TEXT" as one line on stderr, with control characters spelled out.
inline void tell(std::string_view text) {
  print_to_stderr("gpuprofile: " + printable(text) + "\n");
}

}  // namespace gpuprofile::tool
