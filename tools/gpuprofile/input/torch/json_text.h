// Finds the parts of JSON text without checking what is in them. A strict parser would refuse
// traces that PyTorch really writes, which have values such as `inf`, `N/A` or nothing at all.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "record/records.h"

namespace gpuprofile::tool::torch {

/// The text is not the JSON that it should be.
struct BadJson {};

std::string_view after_blanks(std::string_view text);

/// Whether it starts with `{"ph"`, as each event with a duration does when PyTorch writes it.
bool starts_an_event(std::string_view text);

/// Of the value that `text` starts with. Empty if `text` ends first. Throws BadJson if an event
/// starts inside the value, which shows that its own end was lost.
std::optional<size_t> length_of_value(std::string_view text);

/// The values in one whole object or array, as they are written. Throws BadJson.
class Parts {
 public:
  /// `opening` is '{' or '['. Any other kind of value has no parts.
  Parts(std::string_view whole, char opening);

  /// Moves to the next part. False after the last.
  bool next();
  /// Without its quotes.
  std::string_view key() const { return key_; }
  std::string_view value() const { return value_; }

 private:
  std::string_view take_value();

  bool has_keys_;
  std::string_view rest_;
  std::string_view key_;
  std::string_view value_;
};

/// Empty if the object has no such key.
std::string_view member_of(std::string_view object, std::string_view key);

/// A string without its quotes, and any other value as it is.
std::string_view unquoted(std::string_view value);
/// The same, with its escapes undone.
std::string text_of(std::string_view value);

// These take a number in quotes too, and are empty for anything else.
OptionalInt integer_of(std::string_view value);
/// Exactly, though a double cannot hold today's time in nanoseconds.
OptionalInt microseconds_as_ns(std::string_view value);

}  // namespace gpuprofile::tool::torch
