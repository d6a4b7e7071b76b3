#include "text/brief_names.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "text/columns.h"

namespace gpuprofile::tool {
namespace {

constexpr std::string_view separators = "_<>, :";

/// Words that most of a library's kernels have, and that say nothing of what one does.
constexpr auto fillers = std::to_array<std::string_view>(
    {"Kernel", "Kernel2", "kernel", "kernel0",  "cuda",      "impl",     "execute",    "generated",
     "fort",   "native",  "xmma",   "implicit", "indexed",   "tensorop", "tst",        "segment",
     "knob",   "5x",      "wo",     "smem",     "optimized", "apply",    "vectorized", "unrolled"});

struct Word {
  /// With the separators before it.
  std::string_view written;
  std::string_view text;
  bool is_kept = false;

  bool is_filler() const { return text.empty() || std::ranges::count(fillers, text) > 0; }
};

std::vector<Word> words_in(std::string_view name) {
  constexpr size_t most_words = 64;
  std::vector<Word> words;
  while (!name.empty()) {
    const size_t from = std::min(name.find_first_not_of(separators), name.size());
    const size_t to = words.size() < most_words
                          ? std::min(name.find_first_of(separators, from), name.size())
                          : name.size();
    words.push_back({name.substr(0, to), name.substr(from, to - from)});
    name.remove_prefix(to);
  }
  return words;
}

std::string joined(const std::vector<Word>& words) {
  std::string text;
  bool has_skipped = false;
  for (const Word& word : words) {
    // Brackets stay, so that a template's arguments still look like that.
    const bool is_bracket = word.written.find_first_of("<>") != std::string_view::npos;
    if (word.is_kept) text += has_skipped && !is_bracket ? word.text : word.written;
    if (!word.is_kept && !has_skipped) text += "…";
    has_skipped = !word.is_kept;
  }
  return text;
}

/// `others` has the words of each name.
std::string brief_name(std::string_view name, const std::vector<std::set<std::string_view>>& others,
                       size_t width) {
  const std::string indent(std::min(name.find_first_not_of(' '), width), ' ');
  if (!indent.empty() && indent.size() < width)
    return indent + brief_name(name.substr(indent.size()), others, width - indent.size());
  std::vector<Word> words = words_in(name);
  const auto keep_if_it_fits = [&](Word& word) {
    if (word.is_kept) return true;
    word.is_kept = true;
    return word.is_kept = width_of(joined(words)) <= width;
  };
  const auto first = std::ranges::find_if_not(words, &Word::is_filler);
  if (first == words.end() || !keep_if_it_fits(*first)) return shortened(name, width);
  for (const std::set<std::string_view>& other : others) {
    const auto differs = [&](const Word& word) { return !other.contains(word.text); };
    if (std::ranges::any_of(words, [&](const Word& word) { return word.is_kept && differs(word); }))
      continue;
    if (const auto word = std::ranges::find_if(words, differs); word != words.end())
      keep_if_it_fits(*word);
  }
  // The last word often names the type or the functor.
  if (const auto last = std::ranges::find_if_not(words.rbegin(), words.rend(), &Word::is_filler);
      name.ends_with('>'))
    keep_if_it_fits(*last);
  for (Word& word : words) {
    if (!word.is_filler() && !keep_if_it_fits(word)) break;
  }
  // A filler is put back only where that mends a break.
  for (size_t at = 0; at < words.size(); ++at) {
    if ((at == 0 || words[at - 1].is_kept) && (at + 1 == words.size() || words[at + 1].is_kept))
      keep_if_it_fits(words[at]);
  }
  return joined(words);
}

}  // namespace

std::vector<std::string> brief_names(std::vector<std::string> names, size_t width) {
  // Further names are told apart only from these.
  constexpr size_t most_compared = 200;
  for (std::string& name : names) name = printable(name);
  std::vector<std::set<std::string_view>> words(std::min(names.size(), most_compared));
  for (size_t at = 0; at < words.size(); ++at) {
    for (const Word& word : words_in(names[at])) words[at].insert(word.text);
  }
  std::vector<std::string> brief;
  brief.reserve(names.size());
  for (const std::string& name : names)
    brief.push_back(width_of(name) <= width ? name : brief_name(name, words, width));
  return brief;
}

}  // namespace gpuprofile::tool
