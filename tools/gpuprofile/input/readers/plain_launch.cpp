#include "input/readers/plain_launch.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <vector>

#include "base/text.h"
#include "format/jsonl_fields.h"

namespace gpuprofile::tool::jsonl {

using namespace gpuprofile::jsonl;

namespace {

// Text is scanned eight bytes at a time, as the bytes of one number.
static_assert(std::endian::native == std::endian::little);
constexpr uint64_t each = 0x0101'0101'0101'0101;

uint64_t eight_bytes_at(const char* text) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

size_t bytes_before_a_top_bit(uint64_t bytes) {
  return static_cast<size_t>(std::countr_zero(bytes & (0x80 * each))) / 8;
}

/// Moves past one to eight digits. It joins them in pairs, then in fours, and then all.
uint64_t take_digits(const char*& text) {
  uint64_t digits = eight_bytes_at(text) ^ ('0' * each);
  const size_t count = bytes_before_a_top_bit(digits | (digits + ((0x80 - 10) * each)));
  text += count;
  digits <<= 8 * (8 - count);
  digits = ((digits * 10) + (digits >> 8U)) & 0x00FF'00FF'00FF'00FF;
  digits = ((digits * 100) + (digits >> 16U)) & 0x0000'FFFF'0000'FFFF;
  return ((digits * 10'000) + (digits >> 32U)) & 0xFFFF'FFFF;
}

/// How many of the next eight bytes come before a quote, a backslash, or anything that is not
/// printable ASCII. Each term sets the top bit of such a byte, and of none before it.
size_t plain_bytes_at(const char* text) {
  const uint64_t bytes = eight_bytes_at(text);
  const uint64_t special = bytes | (bytes + each) | (bytes - (' ' * each)) |
                           ((bytes ^ ('"' * each)) - each) | ((bytes ^ ('\\' * each)) - each);
  return bytes_before_a_top_bit(special);
}

/// Each method moves past what it reads, and is false if the text is not plainly that. Nothing
/// checks for the line's end, since the brace that ends it stops every loop but that over a string.
class PlainScanner {
 public:
  PlainScanner(std::string_view line, std::pmr::memory_resource& arena)
      : at_(line.data()), last_(&line.back()), arena_(arena) {}

  bool at_last() const { return at_ == last_; }
  const char* place() const { return at_; }

  bool take(char mark) {
    if (*at_ != mark) return false;
    ++at_;
    return true;
  }

  /// With the space that Python puts after it, if there is one.
  bool take_spaced(char mark) {
    if (!take(mark)) return false;
    take(' ');
    return true;
  }

  /// If `key` is next, reads its value. One that is not plain leaves the scanner where it was.
  void offer(std::string_view key, auto& member) {
    if (std::memcmp(at_ + 1, key.data(), key.size()) != 0) return;
    if (at_[0] != '"' || std::memcmp(at_ + key.size() + 1, "\":", 2) != 0) return;
    const char* const start = at_;
    at_ += key.size() + 3;
    take(' ');
    if (!read(member) || !end_member()) at_ = start;
  }

 private:
  bool end_member() {
    if (std::memcmp(at_, ",\"", 2) == 0) return take(',');
    return at_last() || (take_spaced(',') && !at_last());
  }

  bool read(int64_t& out) {
    constexpr ptrdiff_t safe_digits = 18;
    const char* const first = at_;
    if (!is_digit(*at_)) return false;
    if (!is_digit(at_[1])) {
      out = *at_++ - '0';
      return true;
    }
    uint64_t number = take_digits(at_);
    for (; is_digit(*at_); ++at_) number = (number * 10) + static_cast<uint64_t>(*at_ - '0');
    out = static_cast<int64_t>(number);
    return at_ - first <= safe_digits && *first != '0';
  }

  bool read(double& out) {
    const char* const first = at_;
    int64_t whole = 0;
    if (!read(whole)) return false;
    out = static_cast<double>(whole);
    if (!take('.')) return true;
    if (!is_digit(*at_)) return false;
    const auto [end, error] = std::from_chars(first, last_, out, std::chars_format::fixed);
    at_ = end;
    return error == std::errc();
  }

  bool read(std::string_view& out) {
    if (!take('"')) return false;
    const char* const first = at_;
    size_t plain = 0;
    do {
      plain = plain_bytes_at(at_);
      at_ = std::min(at_ + plain, last_);
    } while (plain == sizeof(uint64_t) && at_ < last_);
    out = {first, at_};
    return take('"');
  }

  template <WordEnum E>
  bool read(E& out) {
    std::string_view word;
    const bool plain = read(word);
    out = from_word<E>(word);
    return plain;
  }

  bool read(Extent& out) {
    return take('[') && read(out[0]) && take_spaced(',') && read(out[1]) && take_spaced(',') &&
           read(out[2]) && take(']');
  }

  bool read(RangePath& out) {
    if (!take('[')) return false;
    // The list lives in the arena with its elements, and is never destroyed.
    auto& names = *std::pmr::polymorphic_allocator<>(&arena_)
                       .new_object<std::pmr::vector<std::string_view>>();
    bool good = read(names.emplace_back());
    while (good && take_spaced(',')) good = read(names.emplace_back());
    out = names;
    return good && take(']');
  }

  template <class T>
  bool read(std::optional<T>& out) {
    return read(out.emplace());
  }

  bool read(bool& out) { return out = take('t') && take('r') && take('u') && take('e'); }

  // Counters are too slow to measure for there to be many.
  static bool read(CounterValues& /*out*/) { return false; }

  const char* at_;
  const char* last_;
  std::pmr::memory_resource& arena_;
};

}  // namespace

// Flattened, so that each key is a constant that one or two instructions compare.
[[gnu::flatten]] bool read_plain_launch(std::string_view line, std::pmr::memory_resource& arena,
                                        std::string_view& proc, Kernel& kernel) {
  if (!line.ends_with('}')) return false;
  PlainScanner scanner(line, arena);
  std::string_view type;
  if (scanner.take('{')) scanner.offer("type", type);
  if (type != "kernel") return false;
  // Keys in the writer's order take one pass, and any others only take more.
  for (const char* before = nullptr; !scanner.at_last() && scanner.place() != before;) {
    before = scanner.place();
    scanner.offer("proc", proc);
    fields(kernel, [&](std::string_view key, auto& member) { scanner.offer(key, member); });
  }
  return scanner.at_last();
}

}  // namespace gpuprofile::tool::jsonl
