// What a Program needs of the operands of each call.

#include "ops/elementwise/program.hpp"

#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "runtime/access.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// The least that OpenCL promises. One limit makes an Expr that works on one device work on all.
constexpr std::size_t max_parameter_bytes = 1024;

}  // namespace

Buffer lent_pointer(const Buffer& buffer) {
  if (buffer.offset() != 0 && buffer.address() == nullptr) return buffer.whole();
  runtime::Allocation* const allocation = runtime::Access::shared(buffer).get();
  return runtime::Access::buffer({std::shared_ptr<void>{}, allocation}, buffer.offset(),
                                 buffer.size());
}

DType Program::ScalarInput::parameter_type() const {
  return fit == Fit::side ? DType::int8 : computed_type(dtype);
}

Shape Program::shape(std::string_view name, std::span<const Operand> operands) const {
  Shape common = arrays.empty() ? Shape{} : operands[arrays[0].operand].array()->shape();
  for (const ArrayInput& input : arrays) {
    const Shape& other = operands[input.operand].array()->shape();
    if (other == common) continue;
    const std::optional<Shape> both = broadcast(common, other);
    if (!both) {
      bad_input(
          "{}: the shapes {} and {} do not broadcast; counting from the last axis, sizes must "
          "be equal or 1",
          name, to_string(common), to_string(other));
    }
    common = *both;
  }
  return common;
}

Argument Program::scalar(std::string_view name, std::size_t slot,
                         std::span<const Operand> operands) const {
  const auto& [constant, operand, dtype, fit] = scalars[slot];
  const Scalar& value = constant ? *constant : operands[operand].scalar();
  if (fit == Fit::exact) return scalar_argument(name, value, dtype);
  if (fit == Fit::exponent && to_double(value) < 0) {
    bad_input("{}: integers cannot have the negative power {}; give a float base or exponent", name,
              to_double(value));
  }
  const int side = side_of_range(value, dtype);
  if (fit == Fit::side) return static_cast<std::int8_t>(side);
  const bool moves =
      side != 0 && (fit == Fit::nearest || fit == (side < 0 ? Fit::lower_bound : Fit::upper_bound));
  return scalar_argument(name, moves ? end_of_range(dtype, side) : value, dtype);
}

void Program::add_arguments(std::string_view name, std::span<const Operand> operands,
                            std::vector<Argument>& arguments) const {
  for (const ArrayInput& input : arrays) {
    arguments.emplace_back(lent_pointer(operands[input.operand].array()->buffer()));
  }
  for (std::size_t slot = 0; slot < scalars.size(); ++slot) {
    arguments.push_back(scalar(name, slot, operands));
  }
}

void Program::check_parameter_bytes(std::string_view name, std::size_t other_bytes) const {
  std::size_t bytes = other_bytes + arrays.size() * sizeof(void*);
  for (const ScalarInput& input : scalars) {
    const std::size_t size = size_of(input.parameter_type());
    bytes = round_up(bytes, size) + size;
  }
  if (bytes > max_parameter_bytes) {
    bad_input(
        "{}: {} arrays and {} scalars need {} bytes of kernel parameters, and the limit is {}; "
        "evaluate it in parts",
        name, arrays.size(), scalars.size(), bytes, max_parameter_bytes);
  }
}

}  // namespace stoker::ops
