// What nvprof printed of a process once it had ended.
#pragma once

#include <string>

#include "nvprof/request.h"

namespace gpuprofile::tool::nvprof {

/// The lines above a process's first table.
std::string introduction(const Process& process, bool csv);

/// Throws ReadError. `open` is told the process, and gives where to print.
void print_results(const Request& request, const std::string& log,
                   const std::function<Print(const Process&)>& open);

}  // namespace gpuprofile::tool::nvprof
