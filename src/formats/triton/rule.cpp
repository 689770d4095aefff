#include "formats/triton/rule.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "formats/json_value.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::formats {

struct TritonRule::Operation {
  enum class Form { function, infix, conjunction, disjunction };

  std::string_view name;
  Form form;
  /// Returns false where there is no result.
  bool (*apply)(std::int64_t a, std::int64_t b, std::int64_t& result);
};

namespace {

using RuleForm = TritonRule::Operation::Form;

template <auto function>
bool always(std::int64_t a, std::int64_t b, std::int64_t& result) {
  result = function(a, b);
  return true;
}

template <auto function>
bool dividing(std::int64_t a, std::int64_t b, std::int64_t& result) {
  return b != 0 && (a != INT64_MIN || b != -1) && always<function>(a, b, result);
}

// C++ rounds a quotient towards zero, and Python downwards.
bool rounds_up(std::int64_t a, std::int64_t b) { return a % b != 0 && (a < 0) != (b < 0); }
std::int64_t floor_quotient(std::int64_t a, std::int64_t b) {
  return a / b - (rounds_up(a, b) ? 1 : 0);
}
std::int64_t floor_remainder(std::int64_t a, std::int64_t b) {
  return a % b + (rounds_up(a, b) ? b : 0);
}
std::int64_t ceiling_quotient(std::int64_t a, std::int64_t b) {
  return floor_quotient(a, b) + (a % b != 0 ? 1 : 0);
}
std::int64_t lesser(std::int64_t a, std::int64_t b) { return std::min(a, b); }
std::int64_t greater(std::int64_t a, std::int64_t b) { return std::max(a, b); }

constexpr std::array<TritonRule::Operation, 16> rule_operations{{
    {"+", RuleForm::infix,
     [](auto a, auto b, auto& c) { return !__builtin_add_overflow(a, b, &c); }},
    {"-", RuleForm::infix,
     [](auto a, auto b, auto& c) { return !__builtin_sub_overflow(a, b, &c); }},
    {"*", RuleForm::infix,
     [](auto a, auto b, auto& c) { return !__builtin_mul_overflow(a, b, &c); }},
    {"//", RuleForm::infix, dividing<floor_quotient>},
    {"%", RuleForm::infix, dividing<floor_remainder>},
    {"cdiv", RuleForm::function, dividing<ceiling_quotient>},
    {"min", RuleForm::function, always<lesser>},
    {"max", RuleForm::function, always<greater>},
    {"==", RuleForm::infix, always<std::equal_to{}>},
    {"!=", RuleForm::infix, always<std::not_equal_to{}>},
    {"<", RuleForm::infix, always<std::less{}>},
    {"<=", RuleForm::infix, always<std::less_equal{}>},
    {">", RuleForm::infix, always<std::greater{}>},
    {">=", RuleForm::infix, always<std::greater_equal{}>},
    {"and", RuleForm::conjunction, nullptr},
    {"or", RuleForm::disjunction, nullptr},
}};

bool is_whole_number(const triton::Parameter& parameter) {
  return parameter.kind == triton::ParameterKind::one ||
         (parameter.kind == triton::ParameterKind::scalar && !is_float(parameter.dtype));
}

}  // namespace

TritonRule::TritonRule(const JsonValue& json, std::span<const triton::Parameter> parameters) {
  if (json.is_text()) {
    text_ = json.text();
    const auto found = std::ranges::find(parameters, text_, &triton::Parameter::name);
    if (found == parameters.end() || !is_whole_number(*found)) {
      json.refuse(fmt::format("names '{}', which is no integer parameter", text_));
    }
    is_parameter_ = true;
    value_ = found - parameters.begin();
    return;
  }
  if (!json.is_list()) {
    value_ = json.integer();
    text_ = std::to_string(value_);
    return;
  }
  const std::vector<JsonValue> items = json.items();
  const std::string name = items.empty() ? "" : items[0].text();
  const auto found = std::ranges::find(rule_operations, name, &Operation::name);
  if (found == rule_operations.end() || items.size() < 3 || (found->apply && items.size() > 3)) {
    json.refuse("is not a known operation with its operands");
  }
  operation_ = &*found;
  for (const JsonValue& item : std::span{items}.subspan(1))
    operands_.emplace_back(item, parameters);
  if (found->form == RuleForm::function) {
    text_ = fmt::format("{}({})", name, join(operands_, ", ", &TritonRule::text));
    return;
  }
  text_ = join(operands_, fmt::format(" {} ", name), [&](const TritonRule& operand) {
    const Operation* inner = operand.operation_;
    const bool binds_tighter = inner == nullptr || inner->form < found->form;
    return binds_tighter ? operand.text_ : fmt::format("({})", operand.text_);
  });
}

std::int64_t TritonRule::evaluate(const Lookup& lookup) const {
  if (is_parameter_) return lookup(static_cast<std::size_t>(value_));
  if (operation_ == nullptr) return value_;
  std::int64_t result = 0;
  if (operation_->apply == nullptr) {
    for (const TritonRule& operand : operands_) {
      result = operand.evaluate(lookup);
      if ((result != 0) == (operation_->form == RuleForm::disjunction)) break;
    }
    return result;
  }
  const std::int64_t a = operands_[0].evaluate(lookup);
  const std::int64_t b = operands_[1].evaluate(lookup);
  if (!operation_->apply(a, b, result)) {
    bad_input("launch: the bundle's rule {} overflows or divides by zero for {} and {}", text_, a,
              b);
  }
  return result;
}

}  // namespace stoker::formats
