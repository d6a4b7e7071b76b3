// UTF-8 without the C library, whose functions follow the host program's locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpuprofile {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

struct Utf8Character {
  char32_t code = 0xFFFD;
  uint8_t bytes = 1;
  bool valid = false;

  bool is_control() const { return code < 0x20 || (code >= 0x7F && code < 0xA0); }
};

/// `text` is not empty. A byte that starts no well-formed sequence is one invalid character.
Utf8Character first_character(std::string_view text);

std::string to_utf8(std::wstring_view text);

}  // namespace gpuprofile
