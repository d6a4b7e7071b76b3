// Bytes as lower-case hexadecimal.
#pragma once

#include <span>
#include <string>

namespace gpuprofile {

inline std::string hex_text(std::span<const unsigned char> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

}  // namespace gpuprofile
