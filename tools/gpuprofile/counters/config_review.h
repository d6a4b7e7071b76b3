// What a config comes to, and what is wrong with it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "record/records.h"
#include "settings/settings.h"

namespace gpuprofile::tool {

struct ConfigReview {
  Settings settings;
  /// Empty if none was named and the config needs none.
  std::string chip;
  /// Those that will be collected.
  std::vector<Counter> counters;
  int64_t passes = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
};

/// `config` is a path or a preset's name. Throws Refusal if there is no catalogue for the chip.
ConfigReview review_config(const std::string& config, const std::optional<std::string>& chip);

}  // namespace gpuprofile::tool
