#include "names/name_terms.h"

#include <algorithm>
#include <charconv>
#include <cstddef>

namespace gpuprofile {
namespace {

constexpr int max_depth = 32;

/// Reads the way LLVM prints names, and steps over whatever else it meets.
class TermReader {
 public:
  explicit TermReader(std::string_view name) : rest_(name) {}

  std::vector<Term> read() {
    read_list(0);
    return std::move(terms_);
  }

 private:
  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Past the bracket that closes one that was just opened.
  void skip_group(char open, char close) {
    for (int depth = 1; depth > 0 && !rest_.empty(); rest_.remove_prefix(1)) {
      depth += static_cast<int>(rest_.front() == open) - static_cast<int>(rest_.front() == close);
    }
  }

  /// Up to and past the `>` that ends the list.
  void read_list(int depth) {
    if (depth > max_depth) return skip_group('<', '>');
    while (!rest_.empty() && !skip(">")) {
      const size_t before = rest_.size();
      read_term(depth);
      if (rest_.size() == before) rest_.remove_prefix(1);
    }
  }

  void read_term(int depth) {
    // Its place is taken first, so that it comes before the terms in its arguments.
    const size_t place = terms_.size();
    terms_.emplace_back();
    Term term;
    do {
      read_part(term, depth);
    } while (skip("::"));
    if (term.word.empty()) {
      terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(place));
    } else {
      terms_[place] = term;
    }
  }

  void read_part(Term& term, int depth) {
    std::string_view word;
    if (skip("'lambda")) {
      // The first has no number, and the second has 0.
      const std::string_view digits = take_until("'");
      int number = -1;
      std::from_chars(digits.data(), digits.data() + digits.size(), number);
      if (term.lambda == 0) term.lambda = std::min(number, 1'000'000) + 2;
      skip("'");
    } else if (skip("{lambda(")) {
      // GCC's demangler, which other profilers use, has "{lambda(int)#2}" for the second.
      skip_group('(', ')');
      skip("#");
      const std::string_view digits = take_until("}");
      int number = 1;
      std::from_chars(digits.data(), digits.data() + digits.size(), number);
      if (term.lambda == 0) term.lambda = number;
      skip("}");
    } else if (!skip("<unnamed>") && !skip("operator()") && !skip("operator ()")) {
      word = take_until("<>()[]{},:&*' ");
    }
    if (word.starts_with("_GLOBAL__N") || word.starts_with("$_")) word = {};
    if (skip("[")) skip_group('[', ']');
    if (skip("<")) read_list(depth + 1);
    if (skip("(")) skip_group('(', ')');
    if (rest_.starts_with(" const::")) skip(" const");
    if (word.empty()) return;
    term = {.root = term.root.empty() ? term.word : term.root, .scope = term.word, .word = word};
  }

  std::string_view rest_;
  std::vector<Term> terms_;
};

}  // namespace

std::vector<Term> terms_of(std::string_view name) { return TermReader(name).read(); }

}  // namespace gpuprofile
