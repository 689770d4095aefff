#include "ops/elementwise/evaluator.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "ops/elementwise/exponents.hpp"
#include "ops/rows.hpp"
#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// The operands are broadcast further if an output has room.
void widen_to(Shape& shape, const Array& out) {
  if (!out.is_null() && out.shape() != shape && broadcast(shape, out.shape()) == out.shape())
    shape = out.shape();
}

bool can_write_to(const Array& out, const Program& program, std::span<const Operand> operands) {
  return !out.is_null() && std::ranges::none_of(program.arrays, [&](const auto& input) {
    return overwrites_other_elements(out, *operands[input.operand].array());
  });
}

char type_letter(const Operand& operand) {
  if (operand.array() != nullptr) return static_cast<char>(operand.array()->dtype());
  return static_cast<char>('a' + static_cast<int>(default_type(operand.scalar())));
}

}  // namespace

TypedProgram::TypedProgram(Program program, const Device& device, std::size_t arity)
    : Program(std::move(program)), device_(device) {
  for (const auto& exponent : exponents) {
    exponent_evaluators.push_back(std::make_shared<Evaluator>("pow", ExprNodes{exponent}, arity));
  }
}

const Kernel& TypedProgram::kernel(std::string_view file, std::string_view name,
                                   const std::vector<Macro>& macros) const {
  return others_.get(hash_of_macros(macros), {file, name, macros}, [&] {
    return build_builtin(device_, std::string(file), with_macros({}, macros), source).kernel(name);
  });
}

Layout TypedProgram::layout_of(std::span<const Operand> operands,
                               std::span<const Array> outputs) const {
  std::vector<const Array*> all;
  all.reserve(outputs.size() + arrays.size());
  for (const Array& output : outputs) all.push_back(&output);
  for (const ArrayInput& input : arrays) all.push_back(operands[input.operand].array());
  return Layout::elementwise(std::move(all), outputs[0].shape());
}

const TypedProgram::Plan& TypedProgram::plan_for(const Call& call, const Layout& layout) const {
  const Variant variant = choose_variant(layout, results.size(), widest, device_);
  return plans_.get(variant, [&] {
    const Argument first = variant.gathered ? layout.places_argument() : layout.argument();
    check_parameter_bytes(call.name(), first.bytes().size() + results.size() * sizeof(void*));
    const Kernel built = build_builtin(device_, variant.file(), variant.macros(), source).kernel();
    const std::size_t group =
        std::min(variant.group, std::bit_floor(built.properties().max_group_size));
    return Plan{built, variant, group};
  });
}

/// Such calls all have one Variant. They are the commonest, and so short that working it out again
/// would be a good part of their cost.
bool TypedProgram::is_plain(std::span<const Operand> operands,
                            std::span<const Array> outputs) const {
  const Array& out = outputs[0];
  const auto is_plain_array = [&](const Array& array) {
    if (!array.is_contiguous() || array.size() != out.size()) return false;
    const void* const address = array.buffer().address();
    return address != nullptr ? address_of(address) % gpu_access_bytes == 0
                              : array.buffer().offset() == 0;
  };
  return outputs.size() == 1 && out.dtype() == results[0] &&
         out.size() <= always_cached_bytes / sizeof(double) / (arrays.size() + 1) &&
         is_plain_array(out) && std::ranges::all_of(arrays, [&](const ArrayInput& input) {
           return is_plain_array(*operands[input.operand].array());
         });
}

TypedProgram::Work TypedProgram::prepare(const Call& call, std::span<const Operand> operands,
                                         std::span<const Array> outputs,
                                         std::vector<Argument>& arguments) const {
  if (!exponents.empty()) check_exponents(call, *this, operands, outputs[0]);
  const Plan* plan = nullptr;
  std::size_t groups = 0;
  if (is_plain(operands, outputs) && !TrialValues::are_in_use()) {
    plan = &plain_plan_.get({}, [&] { return plan_for(call, layout_of(operands, outputs)); });
    arguments.emplace_back(std::uint64_t{outputs[0].size()});
    groups = divide_up(outputs[0].size(), plan->variant.share * plan->group);
  } else {
    const Layout layout = layout_of(operands, outputs);
    plan = &plan_for(call, layout);
    groups = group_count(layout, plan->variant, plan->group);
    arguments.push_back(plan->variant.gathered ? layout.places_argument() : layout.argument());
  }
  for (const Array& output : outputs) arguments.emplace_back(lent_pointer(output.buffer()));
  add_arguments(call.name(), operands, arguments);
  return {plan, groups};
}

const Evaluator& Evaluator::identity() {
  static const auto* const instance =
      new Evaluator("copy", {std::make_shared<ExprNode>(ExprNode{.arity = 1})}, 1);
  return *instance;
}

const TypedProgram& Evaluator::program(const Call& call, std::span<const Operand> operands) const {
  check_operand_count(call.name(), arity_, operands.size());
  const Device& device = call.device();
  std::pair<Device, std::string> key{device, {}};
  for (const Operand& operand : operands) key.second += type_letter(operand);
  return programs_.get(key, [&] {
    std::vector<ValueType> types;
    std::ranges::transform(operands, std::back_inserter(types), type_of);
    Program made =
        make_program(roots_, types, device.properties().float64 ? DType::float64 : DType::float32);
    if (made.needs_float64) check_device_has(call.name(), DType::float64, device);
    return TypedProgram(std::move(made), device, arity_);
  });
}

Array Evaluator::evaluate(std::span<const Operand> operands, const Options& options) const {
  if (roots_.size() != 1) bad_input("{}: it has {} results; call apply_all", name_, roots_.size());
  const Call call(name_, operands, options, "");
  const TypedProgram& typed = program(call, operands);
  Shape shape = typed.shape(name_, operands);
  widen_to(shape, options.out);
  return call.run_like(operands, elements_in(shape), shape, typed.results[0],
                       can_write_to(options.out, typed, operands),
                       [&](const Array& result) { typed.launch(call, operands, {&result, 1}); });
}

std::vector<Array> Evaluator::evaluate_all(std::span<const Operand> operands,
                                           std::span<const Array> outs,
                                           const Options& options) const {
  const Call call(name_, operands, options, "");
  const TypedProgram& typed = program(call, operands);
  Shape shape = typed.shape(name_, operands);
  for (const Array& out : outs) widen_to(shape, out);

  std::vector<Array> results;
  std::vector<std::size_t> staged;
  for (std::size_t index = 0; index < outs.size(); ++index) {
    const Array& out = outs[index];
    call.check_output(out, shape, typed.results[index]);
    // Where outputs overlap, the later one is written last.
    const auto overlaps = [&](const Array& other) {
      return !other.is_null() && other.buffer().overlaps(out.buffer());
    };
    const bool direct =
        can_write_to(out, typed, operands) && std::ranges::none_of(outs.first(index), overlaps);
    if (!out.is_null() && !direct) staged.push_back(index);
    results.push_back(
        direct ? out : call.new_result(operands, elements_in(shape), shape, typed.results[index]));
  }
  call.queue_waits();
  if (results[0].size() != 0) typed.launch(call, operands, results);
  for (const std::size_t index : staged) {
    call.queue().barrier();
    results[index] = copy(results[index], {.out = outs[index], .queue = call.queue()});
  }
  return results;
}

}  // namespace stoker::ops
