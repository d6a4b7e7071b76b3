#include "settings/variables.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/suggest.h"
#include "base/text.h"
#include "settings/keys.h"
#include "settings/messages.h"

namespace gpuprofile {
namespace {

void note_unknown_variables(const Environment& environment, std::vector<Note>& notes) {
  std::vector<std::string> known{"GPU_PROFILE_LOG",  "GPU_PROFILE_CONFIG", "GPU_PROFILE_METRICS",
                                 "GPU_PROFILE_CSV",  "GPU_PROFILE_CUPTI",  "GPU_PROFILE_JOB",
                                 "GPU_PROFILE_SITE", "GPU_PROFILE_SOURCES"};
  for (const Key& key : keys()) known.push_back(key.variable());
  for (const auto& [name, value] : environment) {
    if (!upper_case(name).starts_with("GPU_PROFILE_") || value.empty()) continue;
    if (std::ranges::count(known, name) > 0) continue;
    notes.push_back(messages::unknown_variable({excerpt(name), nearest(name, known)}));
  }
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::optional<bool> users_switch() {
  // `secure_getenv` sees nothing in a setuid program, which must not write where its caller says.
  for (const char* name : {"GPU_PROFILE", "COMPUTE_PROFILE", "CUDA_PROFILE"}) {
    const char* value = secure_getenv(name);
    if (value != nullptr && *value != '\0') return switch_position(value).value_or(false);
  }
  // Other software uses this name too, with values such as "release" and "true".
  const char* bare = secure_getenv("PROFILE");
  return bare != nullptr && std::string_view(bare) == "1" ? std::optional(true) : std::nullopt;
}

bool profiling_is_on() {
  const char* site = secure_getenv("GPU_PROFILE_SITE");
  return users_switch().value_or(site != nullptr && *site != '\0');
}

std::string_view value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : trim(found->second);
}

std::optional<Written> first_of_families(const Environment& environment, std::string_view name) {
  for (const char* family : {"GPU_", "COMPUTE_", "CUDA_", ""}) {
    const std::string variable = family + std::string(name);
    const std::string_view value = value_of(environment, variable);
    if (!value.empty()) return Written{std::string(value), variable};
  }
  return std::nullopt;
}

void apply_variables(const Environment& environment, Settings& settings) {
  const auto set_from = [&](const std::string& variable, const Key& key) {
    const std::string value(unquoted(value_of(environment, variable)));
    if (!value.empty()) set_key(key, {{value, variable}}, settings);
  };
  if (const auto csv = first_of_families(environment, "PROFILE_CSV")) {
    const bool is_path = is_named_csv(csv->text);
    set_key(*find_key("log", "csv"), {{is_path ? "true" : csv->text, csv->origin}}, settings);
    if (is_path) set_from(csv->origin, *find_key("log", "path"));
  }
  if (const auto log = first_of_families(environment, "PROFILE_LOG")) {
    set_from(log->origin, *find_key("log", "path"));
  }
  set_from("GPU_PROFILE_METRICS", *find_key("counters", "metrics"));
  for (const Key& key : keys()) set_from(key.variable(), key);
  // `run` and `nvprof` set the index, and pass their options on in variables that nobody typed.
  if (!value_of(environment, "GPU_PROFILE_LOG_INDEX").empty()) {
    for (Written& name : settings.counters.metrics) {
      if (name.origin.starts_with("GPU_PROFILE_")) name.origin = "metrics";
    }
  }
  settings.cupti = value_of(environment, "GPU_PROFILE_CUPTI");
  note_unknown_variables(environment, settings.notes);
}

}  // namespace gpuprofile
