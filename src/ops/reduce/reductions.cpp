// NumPy's reductions in terms of the engine, and their rows of the table.

#include "stoker/reductions.hpp"

#include <algorithm>
#include <array>

#include "ops/elementwise/exponents.hpp"
#include "ops/reduce/engine.hpp"
#include "ops/reduce/sum_types.hpp"
#include "ops/rows.hpp"
#include "ops/shapes.hpp"
#include "stoker/ops.hpp"

namespace stoker::ops {
namespace {

#define STOKER_NAME(name, attributes) name,
enum class Which : std::size_t { STOKER_REDUCTIONS(STOKER_NAME) };
#undef STOKER_NAME

AxisSet reduced_axes(std::string_view name, const Options& options, const Shape& shape) {
  AxisSet axes;
  if (!options.axis) return axes.set();
  // NumPy lets one axis of a 0-d array pass, as if it had the shape (1,).
  if (shape.empty() && (options.axis == Axes{0} || options.axis == Axes{-1})) return axes;
  for (const int axis : *options.axis) axes.set(checked_axis(name, axis, shape));
  if (axes.count() != options.axis->size()) {
    bad_input("{}: the axes {} repeat one of the shape {}; name each once", name,
              to_string(*options.axis), to_string(shape));
  }
  return axes;
}

/// A reduction and the type of its result.
struct Recipe {
  Reduction reduction;
  DType result;
};

DType mean_type(std::string_view name, DType type, const Options& options) {
  const DType own = is_float(type) ? type : DType::float64;
  const DType mean = options.dtype.value_or(float_for_output(own, options.out).value_or(own));
  if (!is_float(mean)) bad_input("{}: the dtype {} is no float; give one", name, name_of(mean));
  return mean;
}

Recipe recipe_for(Which which, std::string_view name, DType type, double count,
                  const Options& options) {
  switch (which) {
    case Which::sum:
    case Which::prod: {
      const auto chosen = options.dtype ? options.dtype : float_for_output(type, options.out);
      return {{which == Which::sum ? Kind::sum : Kind::product, chosen.value_or(type)},
              chosen.value_or(sum_type(type))};
    }
    case Which::mean: {
      const DType mean = mean_type(name, type, options);
      return {{Kind::sum, mean, count}, mean};
    }
    case Which::var:
    case Which::stddev: {
      const DType mean = mean_type(name, type, options);
      return {{Kind::squares, mean, std::max(count - options.ddof, 0.0), which == Which::stddev},
              mean};
    }
    case Which::min: return {{Kind::least, type}, type};
    case Which::max: return {{Kind::greatest, type}, type};
    case Which::argmin: return {{Kind::first_least, type}, DType::int64};
    case Which::argmax: return {{Kind::first_greatest, type}, DType::int64};
    case Which::any: return {{Kind::greatest, DType::boolean}, DType::boolean};
    case Which::all: return {{Kind::least, DType::boolean}, DType::boolean};
    default: return {{Kind::sum, DType::boolean}, DType::int64};
  }
}

bool has_identity(Which which) { return which < Which::min || which > Which::argmax; }

Array run_reduction(Which which, const Evaluator& values, std::span<const Operand> operands,
                    const Options& options) {
  const Operation& row = reduction_rows()[static_cast<std::size_t>(which)];
  const bool plain = &values == &Evaluator::identity();
  const std::string_view name = plain || values.name() == "fuse" ? row.name : values.name();
  if (plain) array_operand(name, operands[0]);
  const Call call(name, operands, options, row.attributes);
  const TypedProgram& program = values.program(call, operands);
  if (program.arrays.empty()) bad_input("{}: its values depend on no array; give one", name);
  const Shape shape = program.shape(name, operands);
  const ReductionInput input{call, program, operands, shape, reduced_axes(name, options, shape)};

  Shape result_shape;
  double count = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (input.axes[axis]) count *= static_cast<double>(shape[axis]);
    if (!input.axes[axis] || options.keepdims) {
      result_shape.push_back(input.axes[axis] ? 1 : shape[axis]);
    }
  }
  checked_size(name, shape, DType::uint8);
  if (count == 0 && !has_identity(which)) {
    bad_input("{}: an axis that it reduces in the shape {} is empty; give at least one element",
              name, to_string(shape));
  }
  Recipe recipe = recipe_for(which, name, program.results[0], count, options);
  check_device_has(name, recipe.result, call.device());

  const bool direct = can_write_densely(call, recipe.result, operands);
  return call.run(result_shape, recipe.result, direct, [&](const Array& result) {
    if (count != 0) check_exponents(call, program, operands, result);
    Reduction& reduction = recipe.reduction;
    // Sums in a wider type cost less than keeping the mean as it goes.
    if (reduction.kind == Kind::squares && size_of(reduction.value) < sizeof(double) &&
        call.device().properties().float64) {
      reduction.kind = Kind::moments;
    }
    reduce(input, reduction, result);
  });
}

template <Which which>
constexpr Operation reduction_row(std::string_view name, std::string_view attributes) {
  return {
      .name = which == Which::stddev ? "std" : name,
      .arity = 1,
      .attributes = attributes,
      .run =
          [](std::span<const Operand> operands, const Options& options) {
            return run_reduction(which, Evaluator::identity(), operands, options);
          },
      .run_fused =
          [](const Evaluator& values, std::span<const Operand> operands, const Options& options) {
            return run_reduction(which, values, operands, options);
          }};
}

Array run_contains(std::span<const Operand> operands, const Options& options) {
  static const auto* const fused = new Fused(any(Expr::input(0) == Expr::input(1)), 2, "contains");
  array_operand("contains", operands[0]);
  return fused->apply(operands, options);
}

#define STOKER_ROW(name, attributes) reduction_row<Which::name>(#name, attributes),
// clang-format off
constexpr std::array reduction_table{
    STOKER_REDUCTIONS(STOKER_ROW)
    Operation{.name = "contains", .arity = 2, .run = run_contains},
    STOKER_UNARY_ROW(softmax, "axis"),
    STOKER_UNARY_ROW(log_softmax, "axis"),
};
// clang-format on
#undef STOKER_ROW

}  // namespace

Rows reduction_rows() { return reduction_table; }

}  // namespace stoker::ops

namespace stoker {

#define STOKER_REDUCTION(name, attributes)                                                   \
  Array name(const Array& x, const Options& options) {                                       \
    const Operation& row = ops::reduction_table[static_cast<std::size_t>(ops::Which::name)]; \
    return row.apply(std::array<Operand, 1>{x}, options);                                    \
  }                                                                                          \
  Expr name(const Expr& x, const Options& options) {                                         \
    return {ops::reduction_table[static_cast<std::size_t>(ops::Which::name)], {x}, options}; \
  }
STOKER_REDUCTIONS(STOKER_REDUCTION)
#undef STOKER_REDUCTION

Array contains(const Array& x, const Operand& value, const Options& options) {
  return ops::run_contains(std::array<Operand, 2>{x, value}, options);
}

}  // namespace stoker
