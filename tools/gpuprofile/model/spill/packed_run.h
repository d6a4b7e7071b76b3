// Keeps a long series of like values in a temporary file, at a fraction of their size.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "model/spill/spill_file.h"

namespace gpuprofile::tool {

/// Each 64-bit word of a value is stored as its difference from that of the value before, without
/// leading zero bytes. Their lengths come first, two to a byte. It is read once, from its start.
template <class T>
class PackedRun {
  static_assert(std::endian::native == std::endian::little);
  using Words = std::array<uint64_t, (sizeof(T) + 7) / 8>;
  static constexpr size_t length_bytes = (std::tuple_size_v<Words> + 1) / 2;
  static constexpr size_t max_bytes = length_bytes + sizeof(Words);
  static constexpr size_t largest_window_bytes = size_t{64} << 10;
  static constexpr std::array<uint64_t, 9> low_bytes{
      0,           0xFF,           0xFFFF,           0xFF'FFFF,
      0xFFFF'FFFF, 0xFF'FFFF'FFFF, 0xFFFF'FFFF'FFFF, 0xFF'FFFF'FFFF'FFFF,
      ~uint64_t{0}};

 public:
  /// Appends them to the file, which must outlive this.
  PackedRun(std::span<const T> values, SpillFile& file) : file_(&file), next_(file.size()) {
    constexpr size_t values_at_once = 4096;
    std::vector<uint8_t> bytes(std::min(values.size(), values_at_once) * max_bytes);
    for (Words before{}; !values.empty();) {
      const std::span part = values.first(std::min(values.size(), values_at_once));
      uint8_t* out = bytes.data();
      for (const T& value : part) out = pack(value, before, out);
      file.append(std::as_bytes(std::span(bytes.data(), out)));
      values = values.subspan(part.size());
    }
    end_ = file.size();
  }

  /// Moves to the first value, to read on through about that much memory. False if there is none.
  bool begin(size_t memory_bytes) {
    window_.resize(std::clamp(memory_bytes, max_bytes, largest_window_bytes));
    used_bytes_ = window_.size();
    return advance();
  }

  /// False after the last value.
  bool advance() {
    if (next_ == end_) return false;
    if (window_.size() - used_bytes_ < max_bytes) {
      const std::span wanted(window_.data(), std::min(window_.size(), end_ - next_));
      file_->read(next_, std::as_writable_bytes(wanted));
      used_bytes_ = 0;
    }
    const size_t size = unpack(&window_[used_bytes_]);
    used_bytes_ += size;
    next_ += size;
    return true;
  }

  const T& value() const { return value_; }

 private:
  // Both move whole words, and so may touch all of `max_bytes`.
  static uint8_t* pack(const T& value, Words& before, uint8_t* out) {
    Words words{};
    std::memcpy(words.data(), &value, sizeof value);
    std::array<uint8_t, length_bytes> lengths{};
    uint8_t* at = out + length_bytes;
#pragma GCC unroll 16
    for (size_t i = 0; i < words.size(); ++i) {
      const uint64_t step = words[i] - before[i];
      // With its sign in the lowest bit, a small step down is short too.
      const uint64_t folded = (step << 1U) ^ (0 - (step >> 63U));
      const auto length = static_cast<unsigned>(std::bit_width(folded) + 7) / 8;
      lengths[i / 2] |= static_cast<uint8_t>(length << (i % 2 * 4));
      std::memcpy(at, &folded, sizeof folded);
      at += length;
    }
    std::memcpy(out, lengths.data(), length_bytes);
    before = words;
    return at;
  }

  size_t unpack(const uint8_t* in) {
    auto* const value = reinterpret_cast<std::byte*>(&value_);
    const uint8_t* at = in + length_bytes;
#pragma GCC unroll 16
    for (size_t i = 0; i < std::tuple_size_v<Words>; ++i) {
      const unsigned length = (unsigned{in[i / 2]} >> (i % 2 * 4)) & 0xFU;
      uint64_t folded = 0;
      std::memcpy(&folded, at, sizeof folded);
      folded &= low_bytes[length];
      words_[i] += (folded >> 1U) ^ (0 - (folded & 1U));
      std::memcpy(value + (8 * i), &words_[i], std::min<size_t>(8, sizeof(T) - (8 * i)));
      at += length;
    }
    return static_cast<size_t>(at - in);
  }

  SpillFile* file_;
  /// Places in the file.
  size_t next_;
  size_t end_ = 0;
  std::vector<uint8_t> window_;
  size_t used_bytes_ = 0;
  Words words_{};
  T value_{};
};

}  // namespace gpuprofile::tool
