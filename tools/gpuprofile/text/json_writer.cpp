#include "text/json_writer.h"

#include <cmath>

#include "base/utf8.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

JsonWriter& JsonWriter::key(std::string_view name) {
  next_item();
  value(name);
  out_ += limits_.is_packed ? ":" : ": ";
  return *this;
}

void JsonWriter::text_or_null(std::string_view name, std::string_view text) {
  field(name, text.empty() ? std::nullopt : std::optional(text));
}

void JsonWriter::value(std::string_view text) {
  out_ += '"';
  for (const size_t start = out_.size(); !text.empty();) {
    if (out_.size() - start >= limits_.text_bytes) {
      out_ += "…";
      break;
    }
    const Utf8Character character = first_character(text);
    if (character.is_control()) {
      out_ += formatted("\\u{:04x}", static_cast<uint32_t>(character.code));
    } else {
      if (character.code == '"' || character.code == '\\') out_ += '\\';
      out_ += character.valid ? text.substr(0, character.bytes) : replacement_character;
    }
    text.remove_prefix(character.bytes);
  }
  out_ += '"';
}

void JsonWriter::value(Total number) { out_ += formatted("{}", number); }

void JsonWriter::value(double number) {
  out_ += std::isfinite(number) ? formatted("{}", number) : "null";
}

void JsonWriter::open(char bracket) {
  out_ += bracket;
  ++depth_;
  first_item_ = true;
}

void JsonWriter::close(char bracket) {
  --depth_;
  if (!first_item_) new_line();
  out_ += bracket;
  first_item_ = false;
}

void JsonWriter::next_item() {
  if (!first_item_) out_ += ',';
  first_item_ = false;
  new_line();
}

void JsonWriter::new_line() {
  if (!limits_.is_packed) out_.append(1, '\n').append(2 * depth_, ' ');
}

}  // namespace gpuprofile::tool
