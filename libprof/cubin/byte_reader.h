// Reading binary data that may be cut short or damaged.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace gpuprofile::cubin {

struct Malformed : std::runtime_error {
  Malformed() : std::runtime_error("its line table is damaged, or of an unknown kind") {}
};

/// Takes values from the front of its bytes. Throws Malformed rather than read past their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, uint64_t offset = 0) : rest_(bytes) { take(offset); }

  bool empty() const { return rest_.empty(); }
  const char* place() const { return rest_.data(); }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) throw Malformed();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T fixed() {
    T value{};
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  /// Up to a zero byte, which is dropped.
  std::string_view text() {
    const std::string_view taken = take(rest_.find('\0'));
    take(1);
    return taken;
  }

  /// DWARF's LEB128. A negative number comes in two's complement.
  uint64_t number(bool is_signed = false) {
    uint64_t value = 0;
    for (unsigned bits = 7; bits <= 70; bits += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << (bits - 7);
      if ((byte & 0x80U) != 0) continue;
      const bool is_negative = is_signed && bits < 64 && (byte & 0x40U) != 0;
      return is_negative ? value | (UINT64_MAX << bits) : value;
    }
    throw Malformed();
  }

 private:
  std::string_view rest_;
};

}  // namespace gpuprofile::cubin
