// What the writer writes reads back the same, for every field of every type of record.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "format/jsonl_fields.h"
#include "format/jsonl_writer.h"
#include "input/readers/jsonl_parser.h"
#include "input/readers/window_edges.h"

namespace gpuprofile::tool::jsonl {

using namespace gpuprofile::jsonl;

namespace {

template <class T>
concept Text = std::convertible_to<T, std::string_view>;
template <class T>
concept List = std::ranges::range<T> && !Text<T>;

/// Gives members arbitrary values, and owns what they view.
class Filler {
 public:
  static void fill(bool& flag) { flag = *rc::gen::arbitrary<bool>(); }
  static void fill(int64_t& number) { number = *rc::gen::arbitrary<int64_t>(); }

  template <WordEnum E>
  static void fill(E& kind) {
    kind = (*rc::gen::elementOf(words_of(kind))).first;
  }

  static void fill(double& number) {
    const auto any_bits =
        std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()));
    const bool plain = !std::isfinite(any_bits) || *rc::gen::arbitrary<bool>();
    number = plain ? *rc::gen::arbitrary<double>() : any_bits;
  }

  static void fill(std::string& text) {
    const auto piece =
        rc::gen::element<std::string>("k", "type", " ", "\"", "\\", "\n", "\r", "}", "\x1b", "\x7f",
                                      "\u0085", "é", "核", "🚀", "\ufeff", std::string(1, '\0'));
    for (const auto& each :
         *rc::gen::scale(0.2, rc::gen::container<std::vector<std::string>>(piece))) {
      text += each;
    }
  }

  void fill(std::string_view& text) { text = kept<std::string>(); }
  void fill(CounterValue& counter) { counter = {kept<std::string>(), kept<double>()}; }

  void fill(Scalar& scalar) {
    // A number is read as the first of these types that holds it.
    scalar = *rc::gen::element<Scalar>(kept<int64_t>(), uint64_t{UINT64_MAX}, -0.25,
                                       kept<std::string>());
  }

  template <class A, class B>
  void fill(std::pair<A, B>& pair) {
    pair = {kept<A>(), kept<B>()};
  }

  template <class T>
  void fill(std::optional<T>& maybe) {
    if (*rc::gen::arbitrary<bool>()) fill(maybe.emplace());
  }

  template <class T, size_t size>
  void fill(std::array<T, size>& list) {
    for (T& item : list) fill(item);
  }

  template <class T>
  void fill(std::vector<T>& list) {
    list.resize(*rc::gen::inRange(0, 5));
    for (T& item : list) fill(item);
  }

  template <class T>
  void fill(std::span<const T>& list) {
    list = kept<std::vector<T>>();
  }

 private:
  template <class T>
  T& kept() {
    const auto value = std::make_shared<T>();
    kept_.push_back(value);
    fill(*value);
    return *value;
  }

  std::vector<std::shared_ptr<void>> kept_;
};

bool same(const auto& a, const auto& b) { return a == b; }
template <List T>
bool same(const T& a, const T& b) {
  return std::ranges::equal(a, b);
}

/// The keys of the members that differ.
template <class R>
std::string differences(const R& a, const R& b) {
  std::string keys;
  fields(a, [&]<class T>(std::string_view key, const T& left) {
    fields(b, [&]<class U>(std::string_view other_key, const U& right) {
      if constexpr (std::same_as<T, U>) {
        if (key == other_key && !same(left, right)) keys.append(key).append(" ");
      }
    });
  });
  return keys;
}

template <class R>
void check_round_trip() {
  Filler filler;
  R record;
  std::string proc;
  Filler::fill(proc);
  fields(record, [&](std::string_view /*key*/, auto& member) { filler.fill(member); });
  std::string text;
  write(text, proc, record);
  RC_LOG() << text;

  Parser parser;
  const ParsedBlock& parsed = parser.parse(text);
  RC_ASSERT(parsed.lines.size() == (window_edge_in(record) ? 2U : 1U));
  RC_ASSERT(std::string(parsed.lines[0].proc) == proc);
  RC_ASSERT(differences(record, std::get<R>(parsed.lines[0].record)) == std::string());
}

RC_GTEST_PROP(Jsonl, WhatIsWrittenReadsBackTheSame, ()) {
  []<class... Records>(std::type_identity<std::variant<Records...>> /*unused*/) {
    (check_round_trip<Records>(), ...);
  }(std::type_identity<Record>{});
}

}  // namespace
}  // namespace gpuprofile::tool::jsonl
