// Writes the source of a Program.

#include <algorithm>
#include <map>
#include <tuple>

#include "ops/elementwise/program.hpp"
#include "ops/types.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::ops {
namespace {

using Fit = Program::Fit;

/// A compiler's time grows faster than the code, and a build cannot be stopped.
constexpr std::size_t max_expr_operations = 10'000;

/// An operation for one type, as a function of OpenCL C.
std::string function_source(const std::string& name, const Operation& operation, DType dtype) {
  const TypeRule rule = operation.type_rule;
  const std::string_view code = is_float(dtype) ? operation.float_code : operation.integer_code;
  std::string parameters = rule == TypeRule::choice ? "VALUES(BOOL) x" : "V x";
  if (operation.arity > 1) parameters += ", V y";
  if (operation.arity > 2) parameters += ", V z";

  std::string body = fmt::format("return {};", code);
  if (code.ends_with(".h")) {
    body = fmt::format("#include \"functions/{}\"", code);
  } else if (gives_bool(rule)) {
    body = fmt::format("return TO_BOOL({});", code);
  } else if (dtype == DType::boolean) {
    body = fmt::format("return TO_BOOL(({}) != K(0));", code);
  }
  return fmt::format("#define D {}\nINLINE {} {}({}) {{\n{}\n}}\n#undef D\n", type_code(dtype),
                     gives_bool(rule) ? "VALUES(BOOL)" : "V", name, parameters, body);
}

/// Gives each node a type and a variable, once however often it is used.
class ProgramWriter {
 public:
  ProgramWriter(std::span<const ValueType> operands, DType widest_float)
      : operands_(operands), widest_float_(widest_float) {}

  Program write(const ExprNodes& roots) {
    for (const auto& root : roots) {
      const Value value = value_of(*root);
      const std::string code = use(value, value.dtype);
      declare(value.dtype, fmt::format("result{}", program_.results.size()), code);
      declare(value.dtype, fmt::format("unrounded{}", program_.results.size()),
              value.was_rounded ? value.variable + "_wide" : code);
      program_.results.push_back(value.dtype);
    }
    program_.source = fmt::format(
        "#include \"functions/common.h\"\n{}#undef T\n#undef V\n#undef K\n{}#define COMPUTE {}\n"
        "#define IS_BRIEF {:d}\n",
        functions_, interface(), statements_, computed_.size() <= 4);
    return std::move(program_);
  }

 private:
  struct Value : ValueType {
    std::string variable{};
    /// A scalar has no variable, since each use takes it in its own type.
    const ExprNode* scalar = nullptr;
    bool was_rounded = false;
  };

  Value value_of(const ExprNode& node) {
    if (node.operation == nullptr) return leaf(node);
    if (!computed_.contains(&node)) computed_.emplace(&node, compute(node));
    if (computed_.size() > max_expr_operations) {
      bad_input("Expr: a kernel holds at most {} operations; evaluate it in parts",
                max_expr_operations);
    }
    return computed_.at(&node);
  }

  Value leaf(const ExprNode& node) {
    const ValueType type = node.constant ? type_of(*node.constant) : operands_[node.input];
    if (type.weak) return {type, {}, &node};
    auto& arrays = program_.arrays;
    auto found = std::ranges::find(arrays, node.input, &Program::ArrayInput::operand);
    if (found == arrays.end()) found = arrays.insert(found, {node.input, type.dtype});
    note(type.dtype);
    return {type, fmt::format("input{}", found - arrays.begin())};
  }

  Value compute(const ExprNode& node) {
    const Operation& operation = *node.operation;
    std::vector<Value> operands;
    operands.reserve(node.operands.size());
    for (const auto& operand : node.operands) operands.push_back(value_of(*operand));
    const std::vector<ValueType> types(operands.begin(), operands.end());
    Value value{working_type(node, types, widest_float_)};

    if (operation.name == "pow" && is_integer(value.dtype) && operands[1].scalar == nullptr &&
        is_signed_integer(operands[1].dtype)) {
      program_.exponents.push_back(node.operands[1]);
    }

    const bool compares_integers =
        operation.type_rule == TypeRule::comparison &&
        std::ranges::all_of(types, [](const ValueType& type) { return !is_float(type.dtype); });
    std::string code = compares_integers ? compare_integers(operation, operands, value.dtype)
                                         : call(operation, operands, value.dtype);
    if (gives_bool(operation.type_rule)) value.dtype = DType::boolean;
    value.variable = fmt::format("value{}", computed_.size());
    if (is_half(value.dtype)) {
      // Each step rounds, so that fusing changes no result.
      value.was_rounded = true;
      declare(value.dtype, value.variable + "_wide", code);
      code = fmt::format("ROUND({}, {}_wide)", type_code(value.dtype), value.variable);
    }
    declare(value.dtype, value.variable, code);
    return value;
  }

  std::string call(const Operation& operation, const std::vector<Value>& operands, DType dtype) {
    std::vector<std::string> arguments;
    for (const Value& operand : operands) {
      const std::size_t position = arguments.size();
      Fit fit = Fit::exact;
      if (operation.type_rule == TypeRule::bounded && position > 0)
        fit = position == 1 ? Fit::lower_bound : Fit::upper_bound;
      if (operation.name == "pow" && position == 1) fit = Fit::exponent;
      const bool is_condition = operation.type_rule == TypeRule::choice && position == 0;
      arguments.push_back(use(operand, is_condition ? DType::boolean : dtype, fit));
    }
    return fmt::format("{}({})", function(operation, dtype), join(arguments, ", "));
  }

  /// Where an operand is beyond the range of the type that they are compared in, the side that it
  /// lies on decides.
  std::string compare_integers(const Operation& operation, const std::vector<Value>& operands,
                               DType dtype) {
    // Two scalars could lie beyond the same end, where sides would not order them.
    if (std::ranges::all_of(operands, &Value::scalar)) return call(operation, operands, dtype);
    for (const Value& operand : operands) {
      if (operand.scalar == nullptr) dtype = promote_types(dtype, operand.dtype);
    }
    if (is_float(dtype)) dtype = DType::uint64;
    std::string within =
        fmt::format("{}({}, {})", function(operation, dtype), use(operands[0], dtype, Fit::nearest),
                    use(operands[1], dtype, Fit::nearest));
    const std::string left = side(operands[0], dtype);
    const std::string right = side(operands[1], dtype);
    if (left == right) return within;
    return fmt::format("IF({0} == {1}, {2}, {3}({0}, {1}))", left, right, within,
                       function(operation, DType::int8));
  }

  /// The code for side_of_range().
  std::string side(const Value& value, DType dtype) {
    if (value.scalar != nullptr && is_integer(dtype)) return use(value, dtype, Fit::side);
    if (is_signed_integer(value.dtype) && dtype == DType::uint64) {
      return fmt::format("CONVERT(char, CONVERT(long, {}) >> 63)", value.variable);
    }
    return "SPLAT(char, 0)";
  }

  std::string function(const Operation& operation, DType dtype) {
    note(dtype);
    const auto [found, is_new] = function_names_.try_emplace(
        {&operation, dtype}, fmt::format("function{}", function_names_.size()));
    if (is_new) functions_ += function_source(found->second, operation, dtype);
    return found->second;
  }

  /// The code for a value as another type.
  std::string use(const Value& value, DType dtype, Fit fit = Fit::exact) {
    if (value.scalar == nullptr) {
      if (value.dtype == dtype) return value.variable;
      return fmt::format("CAST({}, {}, {})", type_code(value.dtype), type_code(dtype),
                         value.variable);
    }
    const ExprNode& node = *value.scalar;
    if (!is_integer(dtype)) fit = Fit::exact;
    auto& scalars = program_.scalars;
    const auto [slot, is_new] = slots_.try_emplace({&node, dtype, fit}, scalars.size());
    if (is_new) scalars.push_back({node.constant, node.input, dtype, fit});
    return fmt::format("SPLAT({}, scalar{})", kernel_type(scalars[slot->second].parameter_type()),
                       slot->second);
  }

  void declare(DType dtype, std::string_view variable, std::string_view code) {
    note(dtype);
    statements_ += fmt::format("const VALUES({}) {} = {}; ", type_code(dtype), variable, code);
  }

  void note(DType dtype) {
    if (dtype == DType::float64) program_.needs_float64 = true;
    if (size_of(dtype) > size_of(program_.widest)) program_.widest = dtype;
  }

  /// The macros that Program describes, but for COMPUTE.
  std::string interface() const {
    std::string parameters;
    std::string arguments;
    std::string inputs;
    for (std::size_t index = 0; index < program_.arrays.size(); ++index) {
      const DType dtype = program_.arrays[index].dtype;
      parameters += fmt::format(", global const {}* in{}", kernel_type(dtype), index);
      arguments += fmt::format(", in{}", index);
      inputs += fmt::format("X({}, {}) ", index, type_code(dtype));
    }
    for (std::size_t slot = 0; slot < program_.scalars.size(); ++slot) {
      const DType dtype = program_.scalars[slot].parameter_type();
      parameters += fmt::format(", {} scalar{}", kernel_type(dtype), slot);
      arguments += fmt::format(", scalar{}", slot);
    }
    std::string types;
    std::string results;
    for (std::size_t index = 0; index < program_.results.size(); ++index) {
      types += fmt::format("#define RESULT{} {}\n", index, type_code(program_.results[index]));
      results += fmt::format("X({0}, RESULT{0}) ", index);
    }
    return fmt::format(
        "#define INPUT_PARAMETERS {}\n#define INPUT_ARGUMENTS {}\n#define INPUTS {}\n"
        "#define FOR_INPUTS(X) {}\n#define RESULTS {}\n#define FOR_RESULTS(X) {}\n{}",
        parameters, arguments, program_.arrays.size(), inputs, program_.results.size(), results,
        types);
  }

  std::span<const ValueType> operands_;
  DType widest_float_;
  Program program_;
  std::string functions_;
  std::string statements_;
  std::map<const ExprNode*, Value> computed_;
  std::map<std::pair<const Operation*, DType>, std::string> function_names_;
  std::map<std::tuple<const ExprNode*, DType, Fit>, std::size_t> slots_;
};

}  // namespace

Program make_program(const ExprNodes& roots, std::span<const ValueType> operands,
                     DType widest_float) {
  return ProgramWriter(operands, widest_float).write(roots);
}

}  // namespace stoker::ops
