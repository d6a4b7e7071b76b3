// The kinds of value that a key can have.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/glob.h"
#include "settings/settings.h"

namespace gpuprofile {

/// A value as it was written: one part for each of its lines.
using Value = std::vector<Written>;

/// The value of a key that is not a list.
inline std::string_view single(const Value& value) { return value.front().text; }

/// Thrown by the parsers below. `advice` is a sentence: what was expected, or probably meant.
struct BadValue {
  std::string advice;
};

/// 1, on, true, yes, and their opposites, in any letter case. Allocates nothing.
std::optional<bool> switch_position(std::string_view text);

bool parse_switch(std::string_view text);
/// A number and a unit, such as "200ms" or "1.5 min".
Duration parse_duration(std::string_view text);
/// A number of bytes, or a number and a unit, such as "500MB" or "2GiB".
int64_t parse_size(std::string_view text);
/// A percentage above 0 and up to 100, such as "5%", as a share of 1.
double parse_share(std::string_view text);
/// The number in a text such as "every 10", if it starts with that word.
std::optional<int64_t> parse_word_and_count(std::string_view text, std::string_view word);
/// Which of `words` the text is, in any letter case.
size_t parse_keyword(std::string_view text, const std::vector<std::string_view>& words);
template <WordEnum E>
E parse_word(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto& [value, word] : words_of(E{})) words.push_back(word);
  return from_word<E>(words[parse_keyword(text, words)]);
}
mode_t parse_mode(std::string_view text);
std::string parse_path(std::string_view text);
/// Whether it ends in ".csv" or ".csv.zst", in any letter case.
bool is_named_csv(std::string_view path);

/// Names between commas or blanks, each with the line that it is on. Repeats are left out.
std::vector<Written> parse_names(const Value& value);
/// Globs between commas, other than commas inside <> or (). A leading `!` excludes.
KernelFilter parse_filter(const Value& value);

/// Without the quotes, if a pair of them encloses all of it.
std::string_view unquoted(std::string_view text);

}  // namespace gpuprofile
