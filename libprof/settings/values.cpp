#include "settings/values.h"

#include <algorithm>
#include <array>
#include <climits>
#include <set>

#include "base/suggest.h"
#include "base/text.h"

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;

template <class Meaning>
struct Word {
  std::string_view text;
  Meaning meaning;
};

constexpr auto switch_words = std::to_array<Word<bool>>({{"true", true},
                                                         {"false", false},
                                                         {"on", true},
                                                         {"off", false},
                                                         {"yes", true},
                                                         {"no", false},
                                                         {"1", true},
                                                         {"0", false}});

constexpr auto time_units = std::to_array<Word<Duration>>(
    {{"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}, {"min", 1min}, {"h", 1h}});

template <class Meaning, size_t count>
std::optional<Meaning> look_up(std::string_view text,
                               const std::array<Word<Meaning>, count>& words) {
  const auto lower = [](char c) { return is_upper(c) ? c + ('a' - 'A') : c; };
  for (const auto& word : words) {
    if (std::ranges::equal(text, word.text, {}, lower)) return word.meaning;
  }
  return std::nullopt;
}

std::string nearest_word(std::string_view text, const auto& words) {
  std::vector<std::string> candidates;
  candidates.reserve(words.size());
  for (const auto& word : words) candidates.emplace_back(word.text);
  return nearest(text, candidates);
}

/// By hand, because `strtod` follows the program's locale and `from_chars` would bring in libm.
std::optional<double> parse_decimal(std::string_view text) {
  std::string digits(text);
  double divisor = 1;
  if (const size_t point = text.find('.'); point != std::string_view::npos) {
    digits.erase(point, 1);
    for (size_t i = point; i < digits.size(); ++i) divisor *= 10;
  }
  const auto whole = parse_natural(digits);
  if (!whole) return std::nullopt;
  return static_cast<double>(*whole) / divisor;
}

/// The items of one line of a list. A separator inside brackets belongs to its item.
std::vector<std::string_view> split_list(std::string_view line, std::string_view separators) {
  std::vector<std::string_view> items;
  const auto add = [&](std::string_view item) {
    item = unquoted(trim(item));
    if (!item.empty()) items.push_back(item);
  };
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '<' || line[i] == '(') ++depth;
    if ((line[i] == '>' || line[i] == ')') && depth > 0) --depth;
    if (depth > 0 || separators.find(line[i]) == std::string_view::npos) continue;
    add(line.substr(start, i - start));
    start = i + 1;
  }
  add(line.substr(start));
  return items;
}

}  // namespace

std::optional<bool> switch_position(std::string_view text) {
  return look_up(trim(text), switch_words);
}

bool parse_switch(std::string_view text) {
  if (const auto position = switch_position(text)) return *position;
  if (text.empty()) throw BadValue{"expected true or false."};
  throw BadValue{"did you mean \"" + nearest_word(text, switch_words) + "\"?"};
}

Duration parse_duration(std::string_view text) {
  constexpr Duration longest = 365 * 24h;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view unit_name = trim(text.substr(digits.size()));
  const auto number = parse_decimal(digits);
  if (number == 0.0 && unit_name.empty()) return Duration::zero();
  if (!number || !std::ranges::all_of(unit_name, is_word_character)) {
    throw BadValue{"expected a time such as 200ms, 1.5s or 5min."};
  }
  const auto unit = look_up(unit_name, time_units);
  if (!unit) {
    // The first letters tell "seconds" and "minutes" apart better than their whole length does.
    throw BadValue{"a time ends in ns, us, ms, s, min or h. Did you mean \"" + std::string(digits) +
                   nearest_word(unit_name.substr(0, 3), time_units) + "\"?"};
  }
  const std::chrono::duration<double, std::nano> time = *number * *unit;
  if (time > longest) throw BadValue{"a time is at most a year."};
  return std::chrono::round<Duration>(time);
}

int64_t parse_size(std::string_view text) {
  constexpr auto units = std::to_array<Word<double>>({{"", 1},
                                                      {"b", 1},
                                                      {"kb", 1e3},
                                                      {"mb", 1e6},
                                                      {"gb", 1e9},
                                                      {"tb", 1e12},
                                                      {"kib", 0x1p10},
                                                      {"mib", 0x1p20},
                                                      {"gib", 0x1p30},
                                                      {"tib", 0x1p40},
                                                      {"k", 0x1p10},
                                                      {"m", 0x1p20},
                                                      {"g", 0x1p30},
                                                      {"t", 0x1p40}});
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const auto number = parse_decimal(digits);
  const auto unit = look_up(trim(text.substr(digits.size())), units);
  if (!number || !unit || *number * *unit < 1 || *number * *unit > 0x1p60) {
    throw BadValue{"expected a size such as 500MB or 2GiB."};
  }
  return static_cast<int64_t>(*number * *unit);
}

double parse_share(std::string_view text) {
  const auto percent =
      text.ends_with('%') ? parse_decimal(trim(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!percent || *percent <= 0 || *percent > 100)
    throw BadValue{"expected a share such as 5%, up to 100%."};
  return *percent / 100;
}

std::optional<int64_t> parse_word_and_count(std::string_view text, std::string_view word) {
  if (lower_case(text.substr(0, word.size())) != word || text.size() == word.size()) return {};
  const auto count = parse_natural(trim(text.substr(word.size())));
  if (count.value_or(0) == 0)
    throw BadValue{"expected a count, as in \"" + std::string(word) + " 10\"."};
  return count;
}

size_t parse_keyword(std::string_view text, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, lower_case(text));
  if (found != words.end()) return found - words.begin();
  const std::vector<std::string> candidates(words.begin(), words.end());
  throw BadValue{"did you mean \"" + nearest(text, candidates) + "\"?"};
}

mode_t parse_mode(std::string_view text) {
  const auto mode = parse_natural(text, 8);
  if (!mode || *mode > 0777 || (*mode & 0600) != 0600) {
    throw BadValue{"expected octal permissions that let the owner read and write, such as 0640."};
  }
  return static_cast<mode_t>(*mode);
}

std::string parse_path(std::string_view text) {
  if (text.empty() || text.size() >= PATH_MAX)
    throw BadValue{"expected a path of 1 to 4095 bytes."};
  return std::string(text);
}

bool is_named_csv(std::string_view path) {
  const std::string lower = lower_case(path);
  return lower.ends_with(".csv") || lower.ends_with(".csv.zst");
}

std::vector<Written> parse_names(const Value& value) {
  std::vector<Written> names;
  std::set<std::string> seen;
  for (const Written& line : value) {
    for (const std::string_view name : split_list(line.text, ", \t\r\n")) {
      if (seen.insert(lower_case(name)).second) names.push_back({std::string(name), line.origin});
    }
  }
  return names;
}

KernelFilter parse_filter(const Value& value) {
  KernelFilter filter;
  for (const Written& line : value) {
    for (const std::string_view glob : split_list(line.text, ",\n")) {
      if (glob == "!") throw BadValue{"expected a name or a glob after \"!\"."};
      if (glob.starts_with('!')) {
        filter.exclude.emplace_back(trim(glob.substr(1)));
      } else {
        filter.include.emplace_back(glob);
      }
    }
  }
  return filter;
}

std::string_view unquoted(std::string_view text) {
  const bool opens = text.starts_with('"') || text.starts_with('\'');
  if (!opens || text.find(text.front(), 1) != text.size() - 1) return text;
  return text.substr(1, text.size() - 2);
}

}  // namespace gpuprofile
