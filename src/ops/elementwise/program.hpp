#pragma once

// The generator: an Expr and the types of its operands give a Program, which any kernel can
// include.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/elementwise/type_rules.hpp"
#include "ops/kernels.hpp"

namespace stoker::ops {

/// An Expr whose types are known.
///
/// A kernel that defines WIDTH includes its `source` as "program.h", which includes dtype.h and
/// defines:
/// - INPUT_PARAMETERS: a comma before each of the pointers `in0`, `in1`... and then of the scalars;
/// - INPUT_ARGUMENTS: the same with their names alone, to pass them on to a function;
/// - INPUTS, and FOR_INPUTS(X), which is X(number, type) for each array;
/// - RESULTS, FOR_RESULTS(X) likewise, and the types RESULT0, RESULT1...;
/// - COMPUTE: statements that declare `result0`... given `input0`..., all as VALUES(type), and
///   `unrounded0`..., the same before a last rounding to 16 bits;
/// - IS_BRIEF, if those are few enough to repeat in an unrolled loop.
struct Program {
  struct ArrayInput {
    std::size_t operand = 0;
    DType dtype = DType::float32;
  };
  /// What becomes of an integer scalar that is out of its type's range.
  enum class Fit {
    exact,        ///< It is refused.
    lower_bound,  ///< One below the range becomes the least value.
    upper_bound,  ///< One above the range becomes the greatest.
    nearest,      ///< Both.
    side,         ///< The kernel gets its side_of_range(), as an int8.
    exponent,     ///< It is refused, as is any negative one.
  };
  /// A constant, or else an operand, as the type of the operation that uses it.
  struct ScalarInput {
    std::optional<Scalar> constant{};
    std::size_t operand = 0;
    DType dtype = DType::float32;
    Fit fit = Fit::exact;

    DType parameter_type() const;
  };

  std::vector<ArrayInput> arrays;
  std::vector<ScalarInput> scalars;
  std::vector<DType> results;
  /// The exponents of its integer powers that only the device can tell to be negative.
  ExprNodes exponents;
  /// The widest type that it reads or computes, which sets the lanes of a vector.
  DType widest = DType::uint8;
  bool needs_float64 = false;
  std::string source;

  /// The shape that its arrays broadcast to.
  Shape shape(std::string_view name, std::span<const Operand> operands) const;
  /// The argument for one of `scalars`.
  Argument scalar(std::string_view name, std::size_t slot, std::span<const Operand> operands) const;
  /// Appends the arguments for INPUT_PARAMETERS, with each array as its lent_pointer().
  void add_arguments(std::string_view name, std::span<const Operand> operands,
                     std::vector<Argument>& arguments) const;
  /// Throws if those, after `other_bytes`, are more than every device takes.
  void check_parameter_bytes(std::string_view name, std::size_t other_bytes) const;
};

/// pointer_to() that holds no share of the memory, for a launch while `buffer` lives. It spares two
/// atomic operations.
Buffer lent_pointer(const Buffer& buffer);

/// Throws if an operation does not take its operands' types. Scalars that meet no array combine as
/// `widest_float`.
Program make_program(const ExprNodes& roots, std::span<const ValueType> operands,
                     DType widest_float);

}  // namespace stoker::ops
