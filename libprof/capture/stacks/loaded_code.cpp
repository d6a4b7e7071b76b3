#include "capture/stacks/loaded_code.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <string>

namespace gpuprofile::capture {

uint64_t libraries_loaded() {
  uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        *static_cast<uint64_t*>(result) = object->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

void* loaded_library(std::string_view name_start) {
  struct Search {
    std::string_view name_start;
    std::string path;
  } search{name_start, ""};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* argument) {
        auto& [wanted, path] = *static_cast<Search*>(argument);
        if (std::string_view(basename(object->dlpi_name)).starts_with(wanted))
          path = object->dlpi_name;
        return path.empty() ? 0 : 1;
      },
      &search);
  return search.path.empty() ? nullptr : dlopen(search.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

}  // namespace gpuprofile::capture
