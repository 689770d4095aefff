#include "ops/elementwise/program.hpp"

#include <fmt/args.h>

#include <algorithm>

#include "ops/kernels.hpp"
#include "ops/types.hpp"
#include "support/error.hpp"

namespace stoker::ops {
namespace {

std::string converted(const std::string& variable, DType from, DType to) {
  return from == to ? variable : fmt::format("CONVERT({}, {})", kernel_type(to), variable);
}

/// Gives each node a type and a variable, once however often it is used.
class ProgramWriter {
 public:
  ProgramWriter(std::string_view name, std::span<const Operand> operands, const Device& device)
      : name_(name), operands_(operands), device_(device) {}

  Program write(const ExprNode& root) {
    const Value result = value_of(root);
    if (result.weak) bad_input("{}: the result depends on no array; give at least one", name_);
    program_.result = result.dtype;
    declare(result.dtype, "result", result.variable);
    return std::move(program_);
  }

 private:
  struct Value {
    DType dtype = DType::float64;
    /// It comes from scalars alone, so it has no say in the type of what uses it.
    bool weak = false;
    std::string variable{};
    /// A scalar has no variable, since each use takes it in its own type.
    const ExprNode* scalar = nullptr;
  };

  Value value_of(const ExprNode& node) {
    if (node.operation == nullptr) return leaf(node);
    if (!computed_.contains(&node)) computed_.emplace(&node, compute(node));
    return computed_.at(&node);
  }

  Value leaf(const ExprNode& node) {
    const Array* const array = node.constant ? nullptr : operands_[node.input].array();
    if (array == nullptr) return {.weak = true, .scalar = &node};
    auto& arrays = program_.arrays;
    auto found = std::ranges::find(arrays, node.input, &Program::ArrayInput::operand);
    if (found == arrays.end()) found = arrays.insert(found, {node.input, array->dtype()});
    widen(array->dtype());
    return {.dtype = array->dtype(),
            .variable = fmt::format("input{}", found - arrays.begin() + 1)};
  }

  Value compute(const ExprNode& node) {
    std::vector<Value> operands;
    operands.reserve(node.operands.size());
    for (const auto& operand : node.operands) operands.push_back(value_of(*operand));
    Value value = result_type(operands);
    fmt::dynamic_format_arg_store<fmt::format_context> arguments;
    for (const Value& operand : operands) arguments.push_back(use(operand, value.dtype));
    value.variable = fmt::format("value{}", computed_.size());
    declare(value.dtype, value.variable, fmt::vformat(node.operation->expression, arguments));
    return value;
  }

  /// Every TypeRule gives the same for floats.
  Value result_type(const std::vector<Value>& operands) const {
    std::optional<DType> common;
    for (const Value& operand : operands) {
      if (operand.weak) continue;
      check_computable(name_, operand.dtype, device_);
      common = promote(common.value_or(operand.dtype), operand.dtype);
    }
    if (common) return {.dtype = *common};
    // Scalars combine in full precision, as Python's do.
    return {.dtype = device_.properties().float64 ? DType::float64 : DType::float32, .weak = true};
  }

  std::string use(const Value& value, DType dtype) {
    if (value.scalar == nullptr) return converted(value.variable, value.dtype, dtype);
    const ExprNode& node = *value.scalar;
    const auto [slot, is_new] = slots_.try_emplace({&node, dtype}, program_.scalars.size());
    if (is_new) program_.scalars.push_back({node.constant, node.input, dtype});
    return fmt::format("SPLAT({}, scalar{})", kernel_type(dtype), slot->second);
  }

  void declare(DType dtype, std::string_view variable, std::string_view expression) {
    program_.statements +=
        fmt::format("const VECTOR({}) {} = {}; ", kernel_type(dtype), variable, expression);
  }

  void widen(DType dtype) {
    if (size_of(dtype) > size_of(program_.widest)) program_.widest = dtype;
  }

  std::string_view name_;
  std::span<const Operand> operands_;
  Device device_;
  Program program_;
  std::map<const ExprNode*, Value> computed_;
  std::map<std::pair<const ExprNode*, DType>, std::size_t> slots_;
};

}  // namespace

Program make_program(std::string_view name, const ExprNode& root, std::span<const Operand> operands,
                     const Device& device) {
  return ProgramWriter(name, operands, device).write(root);
}

std::map<std::string, std::string> kernel_macros(const Program& program, DType output,
                                                 const Variant& variant) {
  const auto access = [&](std::size_t array) { return static_cast<int>(variant.accesses[array]); };
  std::string parameters = fmt::format("global {}* array0", kernel_type(output));
  std::string body;
  for (std::size_t array = 1; array <= program.arrays.size(); ++array) {
    const std::string_view type = kernel_type(program.arrays[array - 1].dtype);
    parameters += fmt::format(", global const {}* array{}", type, array);
    body += fmt::format("READ({0}, input{1}, {1}, {2}) ", type, array, access(array));
  }
  for (std::size_t slot = 0; slot < program.scalars.size(); ++slot) {
    parameters += fmt::format(", {} scalar{}", kernel_type(program.scalars[slot].dtype), slot);
  }
  body += program.statements;
  body += fmt::format("WRITE({}, {}, 0, {})", kernel_type(output),
                      converted("result", program.result, output), access(0));
  return {{"PARAMETERS", parameters},
          {"EVALUATE", body},
          {"ARRAYS", std::to_string(variant.accesses.size())},
          {"FLAT", variant.flat ? "1" : "0"},
          {"RANK", std::to_string(variant.rank)},
          {"WIDTH", std::to_string(variant.width)},
          {"SHARE", std::to_string(variant.share)},
          {"STREAMING", Access{variant.accesses[0]} == Access::streamed ? "1" : "0"}};
}

}  // namespace stoker::ops
