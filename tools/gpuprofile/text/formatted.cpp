#define FMT_HEADER_ONLY
#include "text/formatted.h"

#include <fmt/format.h>

namespace gpuprofile::tool {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace gpuprofile::tool
