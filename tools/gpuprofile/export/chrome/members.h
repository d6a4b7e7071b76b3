// The inside of a JSON object on one line, to which more can be added later.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/json_writer.h"

namespace gpuprofile::tool::chrome {

class Members {
 public:
  Members& add(std::string_view key, const auto& value) { return add_json(key, json_of(value)); }
  Members& add(std::string_view key, const Members& inner) {
    return add_json(key, '{' + inner.text_ + '}');
  }
  /// Left out if it was not measured.
  template <class T>
  Members& add(std::string_view key, const std::optional<T>& maybe) {
    return maybe ? add(key, *maybe) : *this;
  }
  /// Left out if it is empty.
  Members& add_text(std::string_view key, std::string_view text) {
    return text.empty() ? *this : add(key, text);
  }

  const std::string& text() const { return text_; }

 private:
  static std::string json_of(const auto& value) {
    JsonWriter writer;
    writer.value(value);
    std::string json = writer.text();
    json.pop_back();  // The newline.
    return json;
  }

  Members& add_json(std::string_view key, std::string_view json) {
    if (!text_.empty()) text_ += ',';
    text_.append(json_of(key)).append(":").append(json);
    return *this;
  }

  std::string text_;
};

}  // namespace gpuprofile::tool::chrome
