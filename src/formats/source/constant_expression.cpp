#include "formats/source/constant_expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/text.hpp"

namespace stoker::formats {
namespace {

struct Integer {
  std::uint64_t bits = 0;
  bool is_unsigned = false;
  bool defined = true;  // Not after a division by zero, which matters only if the value is used.

  std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
};

Integer truth(bool value, bool defined) { return {value ? 1U : 0U, false, defined}; }

std::optional<Integer> parse_literal(const Token& token) {
  if (token.text.size() == 3 && token.text[0] == '\'') {
    return Integer{static_cast<std::uint64_t>(token.text[1])};
  }
  if (token.kind != Token::Kind::number) return std::nullopt;
  const std::string text = to_lower(token.text);
  int base = text[0] == '0' ? 8 : 10;
  if (text.starts_with("0x")) base = 16;
  if (text.starts_with("0b")) base = 2;
  Integer value;
  const char* const end = text.data() + text.size();
  const auto [rest, error] =
      std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), end, value.bits, base);
  const std::string_view suffix(rest, end);
  if (error != std::errc{} || suffix.find_first_not_of("ul") != std::string_view::npos) {
    return std::nullopt;
  }
  value.is_unsigned = suffix.find('u') != std::string_view::npos || value.as_signed() < 0;
  return value;
}

// 0 for a token that is no binary operator.
int precedence_of(const Token& token) {
  static constexpr std::array<std::array<std::string_view, 4>, 10> weakest_first{
      {{"||"},
       {"&&"},
       {"|"},
       {"^"},
       {"&"},
       {"==", "!="},
       {"<", ">", "<=", ">="},
       {"<<", ">>"},
       {"+", "-"},
       {"*", "/", "%"}}};
  for (std::size_t level = 0; token && level < weakest_first.size(); ++level) {
    if (std::ranges::count(weakest_first[level], token.text) > 0)
      return static_cast<int>(level) + 1;
  }
  return 0;
}

std::uint64_t quotient(Integer left, Integer right) {
  if (right.bits == 0) return 0;
  if (left.is_unsigned || right.is_unsigned) return left.bits / right.bits;
  if (right.as_signed() == -1) return -left.bits;
  return static_cast<std::uint64_t>(left.as_signed() / right.as_signed());
}

Integer apply_operator(const Token& sign, Integer left, Integer right) {
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  const bool defined = left.defined && right.defined;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const bool less = is_unsigned ? a < b : left.as_signed() < right.as_signed();
  if (sign.is("||")) return truth(a != 0 || b != 0, a != 0 ? left.defined : defined);
  if (sign.is("&&")) return truth(a != 0 && b != 0, a == 0 ? left.defined : defined);
  if (sign.is_any({"==", "!="})) return truth((a == b) == sign.is("=="), defined);
  if (sign.is_any({"<", ">="})) return truth(less == sign.is("<"), defined);
  if (sign.is_any({"<=", ">"})) return truth((less || a == b) == sign.is("<="), defined);
  if (sign.is("<<")) return {a << (b % 64), left.is_unsigned, defined};
  if (sign.is(">>")) {
    const auto with_sign = static_cast<std::uint64_t>(left.as_signed() >> (b % 64));
    return {left.is_unsigned ? a >> (b % 64) : with_sign, left.is_unsigned, defined};
  }
  switch (sign.text[0]) {
    case '|': return {a | b, is_unsigned, defined};
    case '^': return {a ^ b, is_unsigned, defined};
    case '&': return {a & b, is_unsigned, defined};
    case '+': return {a + b, is_unsigned, defined};
    case '-': return {a - b, is_unsigned, defined};
    case '*': return {a * b, is_unsigned, defined};
    case '/': return {quotient(left, right), is_unsigned, defined && b != 0};
    default: return {a - quotient(left, right) * b, is_unsigned, defined && b != 0};
  }
}

class Evaluator {
 public:
  explicit Evaluator(Tokens tokens) : rest_(tokens) {}

  std::optional<std::int64_t> run() {
    const Integer value = conditional(0);
    if (malformed_ || !rest_.empty() || !value.defined) return std::nullopt;
    return value.as_signed();
  }

 private:
  static constexpr int max_depth = 256;

  Token take() {
    const Token token = token_at(rest_, 0);
    if (token) rest_ = rest_.subspan(1);
    return token;
  }

  void expect(std::string_view symbol) { malformed_ |= !take().is(symbol); }

  Integer conditional(int depth) {
    const Integer condition = binary(1, depth);
    if (malformed_ || !token_at(rest_, 0).is("?")) return condition;
    take();
    const Integer yes = conditional(depth + 1);
    expect(":");
    const Integer no = conditional(depth + 1);
    const Integer chosen = condition.bits != 0 ? yes : no;
    return {chosen.bits, yes.is_unsigned || no.is_unsigned, chosen.defined && condition.defined};
  }

  Integer binary(int weakest, int depth) {
    Integer value = unary(depth);
    while (!malformed_ && precedence_of(token_at(rest_, 0)) >= weakest) {
      const Token sign = take();
      value = apply_operator(sign, value, binary(precedence_of(sign) + 1, depth));
    }
    return value;
  }

  Integer unary(int depth) {
    malformed_ |= depth > max_depth;
    if (malformed_) return {};
    const Token token = take();
    if (token.is("(")) {
      const Integer value = conditional(depth + 1);
      expect(")");
      return value;
    }
    if (token.is_any({"+", "-", "~", "!"})) {
      Integer value = unary(depth + 1);
      if (token.is("-")) value.bits = -value.bits;
      if (token.is("~")) value.bits = ~value.bits;
      return token.is("!") ? truth(value.bits == 0, value.defined) : value;
    }
    const std::optional<Integer> literal = parse_literal(token);
    malformed_ |= !literal;
    return literal.value_or(Integer{});
  }

  Tokens rest_;
  bool malformed_ = false;
};

}  // namespace

std::optional<std::int64_t> evaluate(Tokens expression) { return Evaluator(expression).run(); }

}  // namespace stoker::formats
