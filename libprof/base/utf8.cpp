#include "base/utf8.h"

#include <array>
#include <bit>

namespace gpuprofile {
namespace {

/// The smallest code that takes this many bytes.
constexpr std::array<char32_t, 5> first_code{0, 0, 0x80, 0x800, 0x10000};

bool encodable(char32_t code) { return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF); }

}  // namespace

Utf8Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<uint8_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, 1, true};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if (std::countl_one(next) != 1) return {};
    code = code << 6U | (next & 0x3FU);
  }
  if (code < first_code.at(bytes) || !encodable(code)) return {};
  return {code, bytes, true};
}

std::string to_utf8(std::wstring_view text) {
  std::string out;
  for (const wchar_t wide : text) {
    const char32_t code = encodable(wide) ? wide : 0xFFFD;
    unsigned bytes = 4;
    while (code < first_code.at(bytes)) --bytes;
    const unsigned marker = bytes == 1 ? 0 : 0xFF00U >> bytes;
    out += static_cast<char>(marker | code >> 6 * (bytes - 1));
    while (--bytes > 0) out += static_cast<char>(0x80U | (code >> 6 * (bytes - 1) & 0x3FU));
  }
  return out;
}

}  // namespace gpuprofile
