#include "metrics/expression.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "metrics/combining.h"
#include "record/message.h"

namespace gpuprofile::metrics {
namespace {

using testing::HasSubstr;

/// With a = 12, b = 4 and zero = 0. Other names were not measured.
double value(std::string_view text) {
  return parse_expression(text).evaluate([](const std::string& name) {
    const std::map<std::string, double> values{{"a", 12}, {"b", 4}, {"zero", 0}};
    return values.contains(name) ? values.at(name) : NAN;
  });
}

std::string refusal(const std::string& text) {
  try {
    return "accepted: " + parse_expression(text).text();
  } catch (const Failure& failure) {
    return failure.what();
  }
}

TEST(Expression, FollowsTheRulesOfArithmetic) {
  EXPECT_EQ(value("a + b * 2"), 20);
  EXPECT_EQ(value("(a+b)*2"), 32);
  EXPECT_EQ(value("a - b - 1"), 7);
  EXPECT_EQ(value("\ta / b / .5 "), 6);
  EXPECT_EQ(value("a * 1e3"), 12000);
}

TEST(Expression, HasNoValueAfterADivisionByZeroOrWithoutAMeasurement) {
  EXPECT_TRUE(std::isnan(value("a / zero")));
  EXPECT_TRUE(std::isnan(value("a / (b / zero)")));
  EXPECT_TRUE(std::isnan(value("zero * unmeasured")));
}

TEST(Expression, TakesAMinusSign) {
  EXPECT_EQ(value("-a + 2 * -3"), -18);
  EXPECT_EQ(value("a / -(a - 8)"), -3);
}

TEST(Expression, SaysWhereItIsWrong) {
  EXPECT_THAT(refusal("a +"), HasSubstr("a name or a number at its end"));
  EXPECT_THAT(refusal("a b"), HasSubstr("one of + - * / at column 3"));
  EXPECT_THAT(refusal("(a + b"), HasSubstr("closing parenthesis"));
  EXPECT_THAT(refusal("a * 1e999"), HasSubstr("ordinary size at column 5"));
  EXPECT_THAT(refusal("--a"), HasSubstr("a name or a number at column 2"));
}

TEST(Expression, IsRefusedJustPastItsLimits) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '(') + "a" + std::string(depth, ')');
  };
  EXPECT_EQ(value(nested(max_expression_depth)), 12);
  EXPECT_THAT(refusal(nested(max_expression_depth + 1)), HasSubstr("deeper than 32"));
  EXPECT_EQ(value("a" + std::string(max_expression_bytes - 1, ' ')), 12);
  EXPECT_THAT(refusal("a" + std::string(max_expression_bytes, ' ')), HasSubstr("longer than 2048"));
}

std::string any_arithmetic(int depth) {
  if (depth == 0 || *rc::gen::inRange(0, 4) == 0) return *rc::gen::element("a", "-b.sum", "-2.5");
  const std::string left = any_arithmetic(depth - 1);
  const char sign = *rc::gen::element('+', '-', '*', '/');
  const std::string both = left + sign + any_arithmetic(depth - 1);
  return *rc::gen::arbitrary<bool>() ? "(" + both + ")" : both;
}

RC_GTEST_PROP(Expression, ReadsBackFromItsText, ()) {
  const Expression expression = parse_expression("a*" + any_arithmetic(5));
  RC_ASSERT(parse_expression(expression.text()) == expression);
}

TEST(Combining, CountsAddUpAndRatiosDoNot) {
  const std::map<std::string, Combine> rules{
      {"a.sum", Combine::sum},
      {"a.avg", Combine::sum},
      {"32 * (a.sum + b.sum) / 2", Combine::sum},
      {"a.max", Combine::max},
      {"a.min * 4", Combine::min},
      {"a.sum.per_second", Combine::mean},
      {"a.pct", Combine::mean},
      {"a.sum / b.sum", Combine::mean},
      {"1 / a.sum", Combine::mean},
      {"a.sum + b.pct", Combine::mean},
  };
  for (const auto& [text, rule] : rules) {
    EXPECT_EQ(combine_rule(parse_expression(text)), rule) << text;
  }
}

}  // namespace
}  // namespace gpuprofile::metrics
