// Enums that are written as words. Each has a table: a function `words_of(E)` beside it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/for_each.h"

/// Declares an enum of `none` and the given values, and its table, in which each is its own word.
#define WORD_ENUM(Name, ...)                                 \
  enum class Name : uint8_t { none, __VA_ARGS__ };           \
  constexpr auto words_of(Name /*any*/) {                    \
    using Enum = Name;                                       \
    return std::array{FOR_EACH(WORD_ENUM_ROW, __VA_ARGS__)}; \
  }
#define WORD_ENUM_ROW(value) EnumWord<Enum>{Enum::value, #value},

namespace gpuprofile {

template <class E>
using EnumWord = std::pair<E, std::string_view>;

/// Its first enumerator stands for "not given", and has no word.
template <class E>
concept WordEnum = requires(E value) { words_of(value); };

/// Empty for a value that is not in the table.
template <WordEnum E>
constexpr std::string_view word_for(E value) {
  for (const auto& [known, word] : words_of(value)) {
    if (known == value) return word;
  }
  return {};
}

/// A word that is not in the table, such as one of a later release, gives `E::other` if there is
/// such a value, and else "not given".
template <WordEnum E>
constexpr E from_word(std::string_view text) {
  for (const auto& [value, word] : words_of(E{})) {
    if (word == text) return value;
  }
  if constexpr (requires { E::other; }) return text.empty() ? E{} : E::other;
  return E{};
}

}  // namespace gpuprofile
