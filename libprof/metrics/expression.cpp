#include "metrics/expression.h"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/text.h"
#include "metrics/messages.h"

namespace gpuprofile::metrics {
namespace {

using Kind = Expression::Kind;

bool starts_name(char c) { return is_word_character(c) && !is_digit(c); }
bool continues_name(char c) { return is_word_character(c) || c == '.'; }

Expression operation(char sign, Expression left, Expression right) {
  Expression result{Kind::operation, std::string(1, sign)};
  result.operands.push_back(std::move(left));
  result.operands.push_back(std::move(right));
  return result;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Expression whole() {
    if (text_.size() > max_expression_bytes) {
      refuse("it is longer than " + std::to_string(max_expression_bytes) + " bytes");
    }
    Expression result = sum(0);
    if (next() != '\0' || !rest_.empty()) expected("one of + - * /");
    return result;
  }

 private:
  Expression sum(size_t depth) {
    if (depth > max_expression_depth) {
      refuse("parentheses nest deeper than " + std::to_string(max_expression_depth));
    }
    Expression result = product(depth);
    while (next() == '+' || next() == '-') {
      const char sign = take(1).front();
      result = operation(sign, std::move(result), product(depth));
    }
    return result;
  }

  Expression product(size_t depth) {
    Expression result = operand(depth);
    while (next() == '*' || next() == '/') {
      const char sign = take(1).front();
      result = operation(sign, std::move(result), operand(depth));
    }
    return result;
  }

  Expression operand(size_t depth) {
    if (next() == '-') return negated(depth);
    if (is_digit(next()) || next() == '.') return number();
    if (starts_name(next())) {
      return Expression::named(
          take(std::find_if_not(rest_.begin(), rest_.end(), continues_name) - rest_.begin()));
    }
    if (next() != '(') expected("a name or a number");
    take(1);
    Expression inner = sum(depth + 1);
    if (next() != ')') expected("a closing parenthesis");
    take(1);
    return inner;
  }

  Expression negated(size_t depth) {
    take(1);
    if (next() == '-') expected("a name or a number");
    Expression positive = operand(depth);
    if (positive.kind == Kind::number && !positive.token.starts_with('-')) {
      return {Kind::number, "-" + positive.token, -positive.number};
    }
    return operation('*', {Kind::number, "-1", -1}, std::move(positive));
  }

  // std::from_chars would make the library need libm, and plain strtod follows the host's locale.
  Expression number() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string rest(rest_);
    char* end = nullptr;
    const double value = strtod_l(rest.c_str(), &end, plain);
    if (end == rest.c_str() || std::isinf(value)) expected("a number of ordinary size");
    return {Kind::number, take(end - rest.c_str()), value};
  }

  char next() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  std::string take(size_t bytes) {
    std::string taken(rest_.substr(0, bytes));
    rest_.remove_prefix(bytes);
    return taken;
  }

  [[noreturn]] void expected(const std::string& what) const {
    const std::string column = std::to_string(text_.size() - rest_.size() + 1);
    refuse("expected " + what + (rest_.empty() ? " at its end" : " at column " + column));
  }

  [[noreturn]] void refuse(const std::string& why) const {
    constexpr size_t shown = 100;
    const std::string start(text_.substr(0, shown));
    throw Failure(messages::bad_expression({text_.size() > shown ? start + "..." : start, why}));
  }

  std::string_view text_;
  std::string_view rest_;
};

int precedence(const Expression& expression) {
  if (expression.kind != Kind::operation) return 2;
  return expression.is('*') || expression.is('/') ? 1 : 0;
}

std::string enclosed_if(bool enclose, const Expression& expression) {
  return enclose ? "(" + expression.text() + ")" : expression.text();
}

}  // namespace

std::string Expression::text() const {
  if (kind != Kind::operation) return token;
  return enclosed_if(precedence(operands[0]) < precedence(*this), operands[0]) + " " + token + " " +
         enclosed_if(precedence(operands[1]) <= precedence(*this), operands[1]);
}

std::vector<std::string> Expression::names() const {
  if (kind == Kind::name) return {token};
  if (kind == Kind::number) return {};
  std::vector<std::string> all = operands[0].names();
  for (std::string& name : operands[1].names()) all.push_back(std::move(name));
  return all;
}

Expression Expression::with_names_replaced(
    const std::function<Expression(const std::string&)>& by) const {
  if (kind == Kind::name) return by(token);
  if (kind == Kind::number) return *this;
  Expression left = operands[0].with_names_replaced(by);
  return operation(token.front(), std::move(left), operands[1].with_names_replaced(by));
}

double Expression::evaluate(const std::function<double(const std::string&)>& value_of) const {
  if (kind == Kind::name) return value_of(token);
  if (kind == Kind::number) return number;
  const double left = operands[0].evaluate(value_of);
  const double right = operands[1].evaluate(value_of);
  if (is('+')) return left + right;
  if (is('-')) return left - right;
  if (is('*')) return left * right;
  // Not infinity, which a further division would turn into a believable 0.
  return right == 0 ? std::numeric_limits<double>::quiet_NaN() : left / right;
}

Expression parse_expression(std::string_view text) { return Parser(text).whole(); }

}  // namespace gpuprofile::metrics
