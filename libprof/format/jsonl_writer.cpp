#include "format/jsonl_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/hex.h"
#include "base/utf8.h"
#include "format/jsonl_fields.h"

namespace gpuprofile::jsonl {
namespace {

/// Gathers a line's many small pieces on the stack: appending each to the string would cost more
/// than all the rest of formatting.
class Line {
 public:
  explicit Line(std::string& out) : out_(out) {}

  void finish() {
    raw("}\n");
    spill();
  }

  [[gnu::always_inline]] void raw(std::string_view text) {
    if (text.size() > buffer_.size()) {
      spill();
      out_.append(text);
      return;
    }
    std::memcpy(room(text.size()), text.data(), text.size());
    used_ += text.size();
  }

  template <class T>
  [[gnu::always_inline]] void field(std::string_view key, const T& member) {
    if (!present(member)) return;
    raw(",\"");
    raw(key);
    raw("\":");
    value(member);
  }

 private:
  static bool present(bool flag) { return flag; }
  static bool present(int64_t /*number*/) { return true; }
  static bool present(double number) { return std::isfinite(number); }
  static bool present(const CounterValue& counter) { return present(counter.value); }
  template <class T>
  static bool present(const std::optional<T>& maybe) {
    return maybe && present(*maybe);
  }
  template <WordEnum E>
  static bool present(const E& kind) {
    return !word_for(kind).empty();
  }
  template <class List>
  static bool present(const List& list) {
    return !list.empty();
  }

  void value(bool /*flag*/) { raw("true"); }
  void value(int64_t number) { digits(number); }
  void value(uint64_t number) { digits(number); }
  void value(double number) {
    // Counts are whole, and read better as 1000000 than as 1e+06.
    constexpr double exact_limit = 1LL << 53;
    const bool whole = std::abs(number) < exact_limit &&
                       static_cast<double>(static_cast<int64_t>(number)) == number;
    if (whole) return digits(static_cast<int64_t>(number));
    digits(number);
  }
  void value(const std::string& text) { value(std::string_view(text)); }
  void value(std::string_view text);
  template <WordEnum E>
  void value(const E& kind) {
    value(word_for(kind));
  }
  template <class T>
  void value(const std::optional<T>& maybe) {
    if (maybe) value(*maybe);
  }

  void value(CounterValues counters) {
    raw("{");
    const char* separator = "";
    for (const CounterValue& counter : counters) {
      if (!present(counter)) continue;
      raw(std::exchange(separator, ","));
      member(counter.name, counter.value);
    }
    raw("}");
  }
  void value(const Scalar& scalar) {
    const auto* real = std::get_if<double>(&scalar);
    if (real != nullptr && !present(*real)) return raw("null");
    std::visit([&](const auto& held) { value(held); }, scalar);
  }
  template <class T>
  void value(const std::vector<std::pair<std::string, T>>& pairs) {
    raw("{");
    for (const auto& pair : pairs) {
      if (&pair != pairs.data()) raw(",");
      member(pair.first, pair.second);
    }
    raw("}");
  }
  void value(const auto& list) {
    raw("[");
    for (const auto& item : list) {
      if (&item != list.data()) raw(",");
      value(item);
    }
    raw("]");
  }

  void member(std::string_view key, const auto& item) {
    value(key);
    raw(":");
    value(item);
  }

  void digits(auto number) {
    constexpr size_t longest = 32;
    char* start = room(longest);
    used_ += std::to_chars(start, start + longest, number).ptr - start;
  }

  void escape(unsigned char byte) {
    if (byte == '"') return raw("\\\"");
    if (byte == '\\') return raw("\\\\");
    if (byte == '\n') return raw("\\n");
    raw("\\u00");
    raw(hex_text({&byte, 1}));
  }

  char* room(size_t bytes) {
    if (used_ + bytes > buffer_.size()) spill();
    return buffer_.data() + used_;
  }
  void spill() { out_.append(buffer_.data(), std::exchange(used_, 0)); }

  std::string& out_;
  std::array<char, 1024> buffer_;
  size_t used_ = 0;
};

void Line::value(std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; };
  raw("\"");
  while (!text.empty()) {
    size_t length = std::find_if_not(text.begin(), text.end(), plain) - text.begin();
    if (length > 0) {
      raw(text.substr(0, length));
    } else {
      const Utf8Character character = first_character(text);
      length = character.bytes;
      // Control characters are escaped even where JSON allows them, as logs go to terminals.
      if (character.is_control() || character.code < 0x80) {
        escape(character.code);
      } else {
        raw(character.valid ? text.substr(0, length) : replacement_character);
      }
    }
    text.remove_prefix(length);
  }
  raw("\"");
}

}  // namespace

void write(std::string& out, std::string_view proc, const Record& record) {
  Line line(out);
  line.raw(R"({"type":")");
  line.raw(type_names.at(record.index()));
  line.raw("\"");
  line.field("proc", proc);
  const auto add = [&](std::string_view key, const auto& member)
                       __attribute__((always_inline)) { line.field(key, member); };
  std::visit([&](const auto& typed) { fields(typed, add); }, record);
  line.finish();
}

}  // namespace gpuprofile::jsonl
