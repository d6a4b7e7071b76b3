#include "running/operators.h"

#include <unistd.h>

#include <cstdlib>
#include <string>

#include "cli/command.h"
#include "settings/settings.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

void have_pytorch_name_operators() {
  const std::string folder = install_prefix() + "/lib/gpuprofile/operators";
  if (access((folder + "/sitecustomize.py").c_str(), R_OK) != 0) {
    throw Refusal(formatted(
        "--operators cannot read {}/sitecustomize.py. Keep bin/ and lib/ side by side, as they "
        "were installed.",
        folder));
  }
  if (folder.find(':') != std::string::npos) {
    throw Refusal(
        formatted("--operators needs {} on PYTHONPATH, which cannot name a folder with a colon in "
                  "it. Install "
                  "gpuprofile somewhere else.",
                  folder));
  }
  // An empty entry would stand for the current folder.
  const char* before = std::getenv("PYTHONPATH");
  const std::string rest = before != nullptr && *before != '\0' ? std::string(":") + before : "";
  setenv("PYTHONPATH", (folder + rest).c_str(), 1);
}

}  // namespace gpuprofile::tool
