#include "ops/elementwise/evaluator.hpp"

#include <algorithm>

#include "ops/kernels.hpp"
#include "ops/layout.hpp"
#include "ops/shapes.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// Enough that starting a work item costs nothing beside it, and few enough to keep cores even.
constexpr std::size_t cpu_share = 16384;
/// The least that OpenCL promises. One limit makes an Expr that works on one device work on all.
constexpr std::size_t max_parameter_bytes = 1024;

Shape result_shape(const Call& call, const Program& program, std::span<const Operand> operands) {
  Shape shape = operands[program.arrays[0].operand].array()->shape();
  for (const Program::ArrayInput& input : program.arrays) {
    const Shape& other = operands[input.operand].array()->shape();
    if (other == shape) continue;
    const std::optional<Shape> both = broadcast(shape, other);
    if (!both) {
      bad_input(
          "{}: the shapes {} and {} do not broadcast; counting from the last axis, sizes must "
          "be equal or 1",
          call.name(), to_string(shape), to_string(other));
    }
    shape = *both;
  }
  const Array& out = call.out();
  if (out && out.shape() != shape && broadcast(shape, out.shape()) == out.shape())
    shape = out.shape();
  return shape;
}

/// Whether the output would leave the cache before anything could read it there.
bool outgrows_cache(const Layout& layout, const Device& device) {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    if (index != 0 && layout.array(index).buffer().overlaps(layout.array(0).buffer())) return false;
    bytes += layout.array(index).buffer().size();
  }
  return bytes > std::max(device.properties().cache_size, 8 * mib);
}

Variant choose_variant(const Layout& layout, DType widest, const Device& device) {
  const bool cpu = is_cpu(device);
  Variant variant{
      .flat = layout.is_flat(), .rank = layout.rank(), .width = vector_width(device, widest)};
  // In short rows, lanes that are left empty cost as much as full ones.
  if (layout.rank() > 1 && layout.length() < variant.width)
    variant.width = std::min<std::size_t>(variant.width, 4);
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    Access access = Access::dense;
    const std::ptrdiff_t step = layout.step(index);
    if (step == 0) {
      access = Access::repeated;
    } else if (step != 1) {
      access = Access::strided;
      // Neighbouring items of a GPU then read the nearest elements.
      if (!cpu) variant.width = 1;
    } else if (!cpu) {
      if (layout.is_aligned(index, variant.width)) access = Access::aligned;
    } else if (index == 0 && outgrows_cache(layout, device) &&
               layout.is_aligned(0, variant.width)) {
      access = Access::streamed;
    }
    variant.accesses += static_cast<char>(access);
  }
  variant.share = cpu ? cpu_share : variant.width;
  return variant;
}

Argument scalar_argument(const Scalar& scalar, DType dtype) {
  return std::visit(
      [&](auto value) {
        const auto wide = static_cast<double>(value);
        return dtype == DType::float32 ? Argument(static_cast<float>(wide)) : Argument(wide);
      },
      scalar.value());
}

void check_parameter_bytes(std::string_view name, const Program& program, const Layout& layout) {
  std::size_t bytes = layout.argument().bytes().size() + layout.array_count() * sizeof(void*);
  for (const Program::ScalarInput& scalar : program.scalars) {
    bytes = round_up(bytes, size_of(scalar.dtype)) + size_of(scalar.dtype);
  }
  if (bytes > max_parameter_bytes) {
    bad_input(
        "{}: {} arrays and {} scalars need {} bytes of kernel parameters, and the limit is {}; "
        "evaluate it in parts",
        name, program.arrays.size(), program.scalars.size(), bytes, max_parameter_bytes);
  }
}

}  // namespace

void check_operand_count(std::string_view name, std::size_t arity, std::size_t given) {
  if (given == arity) return;
  bad_input("{}: it takes {} operand{}, not {}", name, arity, arity == 1 ? "" : "s", given);
}

Array Evaluator::evaluate(std::span<const Operand> operands, const Options& options) const {
  check_operand_count(name_, arity_, operands.size());
  const Call call(name_, operands, options);
  const Typed& typed = find_program(call.device(), operands);
  const Program& program = typed.program;
  const bool direct =
      call.out() && std::ranges::none_of(program.arrays, [&](const auto& input) {
        return overwrites_other_elements(call.out(), *operands[input.operand].array());
      });
  return call.run(result_shape(call, program, operands), program.result, direct,
                  [&](const Array& result) { launch(call, typed, operands, result); });
}

const Evaluator::Typed& Evaluator::find_program(const Device& device,
                                                std::span<const Operand> operands) const {
  std::pair<Device, std::string> key{device, {}};
  for (const Operand& operand : operands) {
    key.second += operand.array() != nullptr ? static_cast<char>(operand.array()->dtype()) : 's';
  }
  return programs_.get(key, [&] { return Typed{make_program(name_, *root_, operands, device)}; });
}

void Evaluator::launch(const Call& call, const Typed& typed, std::span<const Operand> operands,
                       const Array& result) {
  const Program& program = typed.program;
  std::vector<const Array*> arrays;
  arrays.reserve(1 + program.arrays.size());
  arrays.push_back(&result);
  for (const auto& input : program.arrays) arrays.push_back(operands[input.operand].array());
  const Layout layout = Layout::elementwise(std::move(arrays), result.shape());

  const DType output = result.dtype();
  const DType widest = size_of(output) > size_of(program.widest) ? output : program.widest;
  const std::pair key{output, choose_variant(layout, widest, call.device())};
  const Variant& variant = key.second;
  const Kernel& kernel = typed.kernels.get(key, [&] {
    check_parameter_bytes(call.name(), program, layout);
    return build_builtin(call.device(), "elementwise.cl", kernel_macros(program, output, variant))
        .kernel();
  });

  std::vector<Argument> arguments;
  arguments.reserve(1 + layout.array_count() + program.scalars.size());
  arguments.push_back(layout.argument());
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    arguments.emplace_back(pointer_to(layout.array(index).buffer()));
  }
  for (const auto& [constant, operand, dtype] : program.scalars) {
    arguments.push_back(scalar_argument(constant ? *constant : operands[operand].scalar(), dtype));
  }
  const std::size_t padded = layout.rows() * round_up(layout.length(), variant.width);
  const std::size_t group = std::min(group_size(call.device()), kernel.properties().max_group_size);
  call.queue().launch(
      kernel, {.grid = {divide_up(padded, variant.share * group)}, .block = {group}}, arguments);
}

}  // namespace stoker::ops
