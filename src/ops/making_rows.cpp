// The rows of the table that make arrays. With no dtype they give the types that NumPy does.

#include <array>
#include <random>

#include "ops/call.hpp"
#include "ops/rows.hpp"
#include "ops/types.hpp"
#include "stoker/making.hpp"

namespace stoker::ops {
namespace {

using Operands = std::span<const Operand>;

/// What the functions that make arrays take as parameters, from the options or else the output.
struct Blueprint {
  std::string_view name;
  Operands operands;
  const Options& options;

  Device device() const { return Call(name, operands, options).device(); }

  Shape shape() const {
    if (!options.shape && options.out.is_null())
      bad_input("{}: it needs a shape, such as 3x4", name);
    return options.shape.value_or(options.out.shape());
  }

  DType dtype(DType otherwise = DType::float64) const {
    return options.dtype.value_or(options.out.is_null() ? otherwise : options.out.dtype());
  }

  /// As in NumPy, two calls with no seed give different numbers.
  std::uint64_t seed() const {
    if (options.seed) return *options.seed;
    thread_local std::mt19937_64 seeds([] {
      std::random_device entropy;
      return std::uniform_int_distribution<std::uint64_t>()(entropy);
    }());
    return seeds();
  }

  const Scalar& number(std::size_t index) const { return scalar_operand(name, operands[index]); }

  std::int64_t integer(std::size_t index) const {
    const Scalar& value = number(index);
    if (default_type(value) != DType::int64 || side_of_range(value, DType::int64) != 0) {
      bad_input("{}: {} is not a 64-bit integer; give one", name, to_double(value));
    }
    return std::visit([](auto any) { return static_cast<std::int64_t>(any); }, value.value());
  }
};

Array run_constant(const Blueprint& made, const Scalar& value, DType otherwise) {
  return full(made.device(), made.shape(), value, made.dtype(otherwise), made.options);
}

Array run_zeros(Operands operands, const Options& options) {
  return run_constant({"zeros", operands, options}, 0, DType::float64);
}

Array run_ones(Operands operands, const Options& options) {
  return run_constant({"ones", operands, options}, 1, DType::float64);
}

Array run_full(Operands operands, const Options& options) {
  const Blueprint made{"full", operands, options};
  return run_constant(made, made.number(0), default_type(made.number(0)));
}

/// In the table, operands are never written, so these give an array like the first.
Array filled_like(const Array& x, const Scalar& value, const Options& options) {
  return full(x.device(), x.shape(), value, x.dtype(), options);
}

Array run_fill(Operands operands, const Options& options) {
  return filled_like(array_operand("fill", operands[0]), scalar_operand("fill", operands[1]),
                     options);
}

Array run_clear(Operands operands, const Options& options) {
  return filled_like(array_operand("clear", operands[0]), 0, options);
}

Array run_arange(Operands operands, const Options& options) {
  const Blueprint made{"arange", operands, options};
  if (operands.size() == 1) return arange(made.device(), 0, made.number(0), 1, options);
  return arange(made.device(), made.number(0), made.number(1),
                operands.size() == 3 ? made.number(2) : 1, options);
}

Array run_eye(Operands operands, const Options& options) {
  const Blueprint made{"eye", operands, options};
  return eye(made.device(), made.integer(0), made.integer(operands.size() > 1 ? 1 : 0),
             operands.size() > 2 ? made.integer(2) : 0, made.dtype(), options);
}

Array run_uniform(Operands operands, const Options& options) {
  const Blueprint made{"uniform", operands, options};
  return uniform(made.device(), made.shape(), made.seed(), made.dtype(), options);
}

Array run_normal(Operands operands, const Options& options) {
  const Blueprint made{"normal", operands, options};
  return normal(made.device(), made.shape(), made.seed(), made.dtype(), options);
}

constexpr std::array making_table{
    Operation{.name = "zeros", .attributes = "shape dtype", .run = run_zeros},
    Operation{.name = "ones", .attributes = "shape dtype", .run = run_ones},
    Operation{.name = "full", .arity = 1, .attributes = "shape dtype", .run = run_full},
    Operation{.name = "fill", .arity = 2, .run = run_fill, .in_place = true},
    Operation{.name = "clear", .arity = 1, .run = run_clear, .in_place = true},
    Operation{.name = "arange",
              .arity = 1,
              .optional_operands = 2,
              .attributes = "dtype",
              .run = run_arange},
    Operation{
        .name = "eye", .arity = 1, .optional_operands = 2, .attributes = "dtype", .run = run_eye},
    Operation{.name = "uniform", .attributes = "shape seed dtype", .run = run_uniform},
    Operation{.name = "normal", .attributes = "shape seed dtype", .run = run_normal},
};

}  // namespace

Rows making_rows() { return making_table; }

}  // namespace stoker::ops
