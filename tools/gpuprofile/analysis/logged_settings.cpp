#include "analysis/logged_settings.h"

#include "base/text.h"
#include "settings/values.h"

namespace gpuprofile::tool {

std::optional<std::string_view> logged_setting(const Process& process, std::string_view key) {
  for (const auto& [name, value] : process.settings) {
    if (name == key) return value;
  }
  return std::nullopt;
}

std::optional<bool> logged_switch(const Process& process, std::string_view key) {
  const auto value = logged_setting(process, key);
  return value ? switch_position(*value) : std::nullopt;
}

bool was_set_to_summarise(const Process& process) {
  return lower_case(logged_setting(process, "log.detail").value_or("")) == "summary";
}

}  // namespace gpuprofile::tool
