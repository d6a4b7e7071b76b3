#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "text/columns.h"
#include "text/units.h"

namespace gpuprofile::tool {
namespace {

TEST(Units, TimesHaveThreeDigitsAlsoWhereRoundingCarries) {
  EXPECT_EQ(time_text(0), "0 ns");
  EXPECT_EQ(time_text(999), "999 ns");
  EXPECT_EQ(time_text(9'996), "10.0 µs");
  EXPECT_EQ(time_text(12'640), "12.6 µs");
  EXPECT_EQ(time_text(999'600), "1.00 ms");
  EXPECT_EQ(time_text(1'800'000'000'000), "30.0 min");
}

TEST(Units, SizesAreBinaryAndRatesDecimal) {
  EXPECT_EQ(bytes_text(1 << 20), "1.00 MiB");
  EXPECT_EQ(bandwidth_text(25.6e9), "25.6 GB/s");
}

TEST(Units, DigitsAreGroupedInThrees) {
  EXPECT_EQ(grouped(-123), "-123");
  EXPECT_EQ(grouped(1'234'567), "1,234,567");
  EXPECT_EQ(number_text(65536), "65,536");
  EXPECT_EQ(number_text(0.375), "0.375");
}

TEST(Units, OnlyNoneAndAllAreShownAsSuch) {
  EXPECT_EQ(percent_text(1e-9), "<0.1%");
  EXPECT_EQ(percent_text(0.99999), "99.9%");
  EXPECT_EQ(percent_text(1), "100%");
}

TEST(Columns, WhatWouldSteerATerminalIsSpelledOut) {
  EXPECT_EQ(printable("a\x1b[2J\n\xff\xc2\x9b é核"), R"(a\x1b[2J\n\xff\u009b é核)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\u202e)");
}

TEST(Columns, WideCharactersTakeTwoAndCombiningOnesNone) {
  EXPECT_EQ(width_of("核🚀"), 4U);
  EXPECT_EQ(width_of("e\u0301"), 1U);
}

TEST(Columns, ShorteningKeepsBothEnds) { EXPECT_EQ(shortened("abcdefghijkl", 9), "abcde…jkl"); }

TEST(Columns, WrappingBreaksAtSpacesWhereItCan) {
  EXPECT_EQ(wrapped("ab cd efghijk", 5), (std::vector<std::string_view>{"ab cd", "efghi", "jk"}));
}

RC_GTEST_PROP(Columns, AnyTextCanBeMadeToFit, (const std::vector<std::string>& parts)) {
  std::string text;
  for (const std::string& part : parts) text += printable(part.substr(0, 2)) + "核";
  const size_t width = *rc::gen::inRange(2, 40);
  RC_ASSERT(width_of(shortened(text, width)) <= width);
  for (const std::string_view line : wrapped(text, width)) RC_ASSERT(width_of(line) <= width);
}

}  // namespace
}  // namespace gpuprofile::tool
