// What to use in place of the options of nvprof that we lack.
#pragma once

#include <span>
#include <string>

namespace gpuprofile::tool::nvprof {

/// A whole message. An option that nvprof never had gets the nearest of those `supported`.
std::string refusal_of(const std::string& option, std::span<const std::string> supported);

}  // namespace gpuprofile::tool::nvprof
