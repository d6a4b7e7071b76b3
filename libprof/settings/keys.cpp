#include "settings/keys.h"

#include <algorithm>

#include "base/text.h"
#include "settings/messages.h"

namespace gpuprofile {
namespace {

std::string on_one_line(const Value& value) {
  std::string text;
  for (const Written& line : value) {
    if (!text.empty()) text += text.ends_with(',') ? " " : ", ";
    text += line.text;
  }
  return text;
}

}  // namespace

std::string Key::full_name() const { return std::string(section) + "." + std::string(name); }

std::string Key::variable() const {
  return "GPU_PROFILE_" + upper_case(section) + "_" + upper_case(name);
}

std::span<const Key> keys() {
  // Never freed, like all that the library's threads may use during exit.
  static const auto& all = *[] {
    auto* joined = new std::vector<Key>;
    for (const auto section : {log_keys(), trace_keys(), counter_keys()})
      joined->insert(joined->end(), section.begin(), section.end());
    return joined;
  }();
  return all;
}

const Key* find_key(std::string_view section, std::string_view name) {
  for (const Key& key : keys()) {
    if (key.section == section && key.name == name) return &key;
  }
  return nullptr;
}

void set_key(const Key& key, const Value& value, Settings& settings) {
  const std::string text = on_one_line(value);
  try {
    key.parse(value, settings);
  } catch (const BadValue& bad) {
    settings.notes.push_back(
        messages::bad_value({value.front().origin, key.name, excerpt(text), bad.advice}));
    return;
  }
  const std::string name = key.full_name();
  std::erase_if(settings.chosen, [&](const auto& earlier) { return earlier.first == name; });
  settings.chosen.emplace_back(name, text);
}

}  // namespace gpuprofile
