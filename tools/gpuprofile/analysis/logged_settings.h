// The settings that a process ran with, as its log gives them.
#pragma once

#include <optional>
#include <string_view>

#include "record/records.h"

namespace gpuprofile::tool {

/// For a key such as "trace.calls". Empty if it was not set.
std::optional<std::string_view> logged_setting(const Process& process, std::string_view key);

/// Empty also if the value is neither on nor off.
std::optional<bool> logged_switch(const Process& process, std::string_view key);

bool was_set_to_summarise(const Process& process);

}  // namespace gpuprofile::tool
