// Every config key, declared once. Variables, suggestions and the manual's checks follow from it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "settings/settings.h"
#include "settings/values.h"

namespace gpuprofile {

struct Key {
  std::string_view section;
  std::string_view name;
  /// As a config would spell it. Empty: nothing is set.
  std::string_view default_text;
  std::string_view help;
  /// Throws BadValue, and then changes nothing.
  void (*parse)(const Value&, Settings&) = nullptr;
  /// Whether indented lines may continue the value.
  bool is_list = false;

  /// "section.name"
  std::string full_name() const;
  /// "GPU_PROFILE_SECTION_NAME"
  std::string variable() const;
};

std::span<const Key> keys();

/// Null if there is none. Both words are in lower case.
const Key* find_key(std::string_view section, std::string_view name);

/// Sets the key and lists it in `chosen`, or adds a note that says what is wrong with the value.
void set_key(const Key& key, const Value& value, Settings& settings);

}  // namespace gpuprofile
