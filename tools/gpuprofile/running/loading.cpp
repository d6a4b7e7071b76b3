#include "running/loading.h"

#include <unistd.h>

#include <cstdlib>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"
#include "settings/settings.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

std::string library_path() {
  std::string path = install_prefix() + "/lib/libgpuprofile.so";
  if (access(path.c_str(), R_OK) != 0) {
    throw Refusal(
        formatted("cannot read {}. Keep bin/ and lib/ side by side, as they were "
                  "installed; a link to bin/gpuprofile may be anywhere.",
                  path));
  }
  return path;
}

void load_library_into_children() {
  const std::string library = library_path();
  for (const char* name : injection_variables) setenv(name, library.c_str(), 1);
  if (!can_be_preloaded(library)) {
    tell(
        formatted("LD_PRELOAD cannot name {}, which has a space or a colon in it, so a process "
                  "that ends with _exit may lose its last launches.",
                  library));
    return;
  }
  // Ours goes last: a sanitizer's runtime has to be first.
  std::string preloads;
  const char* before = std::getenv(preload_variable);
  for (const std::string_view other : split(before != nullptr ? before : "", ':')) {
    // A site may have preloaded another copy.
    const bool is_a_copy =
        other.ends_with("/libgpuprofile.so") && other.find(' ') == std::string_view::npos;
    if (!other.empty() && !is_a_copy) preloads.append(other).append(":");
  }
  setenv(preload_variable, (preloads + library).c_str(), 1);
}

}  // namespace gpuprofile::tool
