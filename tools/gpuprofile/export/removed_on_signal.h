// A signal that ends the command runs no destructor, so an unfinished file would stay behind.
#pragma once

#include <string>

namespace gpuprofile::tool {

/// From now on, Ctrl-C and its like remove that file before they end the process. A signal that is
/// being ignored stays so. Call it once; an empty path does nothing.
void remove_on_signal(const std::string& path);

}  // namespace gpuprofile::tool
