// Strict JSON, indented for people to read too.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/for_each.h"
#include "record/records.h"
#include "text/units.h"

/// Writes these members of `record` as fields, each with its own name as the key.
#define JSON_MEMBERS(out, record, ...)                                                         \
  [](JsonWriter& json_writer, const auto& json_record) { FOR_EACH(JSON_MEMBER, __VA_ARGS__) }( \
      out, record)
#define JSON_MEMBER(name) json_writer.field(#name, json_record.name);

namespace gpuprofile::tool {

/// For JSON that has to stay small.
struct JsonLimits {
  /// Lists of objects end after this many.
  size_t rows = SIZE_MAX;
  /// Texts end in "…" after this many bytes.
  size_t text_bytes = SIZE_MAX;
  /// With no space or line break between values.
  bool is_packed = false;
};

class JsonWriter {
 public:
  JsonWriter() = default;
  explicit JsonWriter(JsonLimits limits) : limits_(limits) {}

  /// `members` calls `field`, or `key` and then one of the others.
  void object(auto&& members) {
    open('{');
    members();
    close('}');
  }

  /// A list with one object for each of `items`, whose members `members(item)` writes.
  void objects(const auto& items, auto&& members) {
    open('[');
    for (size_t rows = 0; const auto& item : items) {
      if (rows++ == limits_.rows) {
        rows_were_cut_ = true;
        break;
      }
      next_item();
      object([&] { members(item); });
    }
    close(']');
  }

  /// A list of plain values, on one line.
  void list(const auto& items) {
    out_ += '[';
    for (std::string_view separator; const auto& item : items) {
      out_ += separator;
      separator = limits_.is_packed ? "," : ", ";
      value(item);
    }
    out_ += ']';
  }

  JsonWriter& key(std::string_view name);
  void field(std::string_view name, const auto& content) { key(name).value(content); }
  /// Null if it is empty, which is how records say that a text is not known.
  void text_or_null(std::string_view name, std::string_view text);

  void value(std::string_view text);
  void value(Total number);
  void value(int64_t number) { value(Total{number}); }
  /// Null unless it is finite.
  void value(double number);
  void value(std::same_as<bool> auto flag) { out_ += flag ? "true" : "false"; }
  void value(const Extent& extent) { list(extent); }
  template <class T>
  void value(const std::optional<T>& maybe) {
    if (maybe) {
      value(*maybe);
    } else {
      out_ += "null";
    }
  }

  std::string text() const { return out_ + '\n'; }
  bool rows_were_cut() const { return rows_were_cut_; }

 private:
  void open(char bracket);
  void close(char bracket);
  void next_item();
  void new_line();

  JsonLimits limits_;
  bool rows_were_cut_ = false;
  std::string out_;
  size_t depth_ = 0;
  bool first_item_ = true;
};

}  // namespace gpuprofile::tool
