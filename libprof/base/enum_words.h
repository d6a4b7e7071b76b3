// Enums that are written as words. Each has a table: a function `words_of(E)` beside it.
#pragma once

#include <array>
#include <string_view>
#include <utility>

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
