// Which chip's counters a command is about.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/command.h"
#include "cupti/library.h"

namespace gpuprofile::tool {

struct Chip {
  cupti::Library library;
  /// "GH100"
  std::string name;
};

Option chip_option();

/// The one that was named, in any letter case, or else this machine's. With neither it takes GH100,
/// and says so, with `remedy`. Throws Refusal.
Chip choose_chip(const std::optional<std::string>& named,
                 std::string_view remedy = "Name another with --chip.");

}  // namespace gpuprofile::tool
