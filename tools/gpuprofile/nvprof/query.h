// The old names that this machine's GPU can count.
#pragma once

#include <string>

#include "nvprof/request.h"

namespace gpuprofile::tool::nvprof {

/// What --query-events and --query-metrics print. Throws Refusal.
std::string query_text(const Request& request);

/// Replaces "all" in the request's lists, and leaves one spelling of each name. Throws Refusal.
void settle_names(Request& request);

}  // namespace gpuprofile::tool::nvprof
