#pragma once

// The generator: an Expr and the types of its operands give a Program, and that with a Variant for
// the layout gives a kernel.

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/elementwise/expr_node.hpp"

namespace stoker::ops {

/// How a kernel reaches an array along a row. It mirrors the enum in kernels/elementwise.cl.
enum class Access : char {
  aligned,   ///< Vectors, each on its own alignment.
  dense,     ///< Vectors that start at any element.
  repeated,  ///< One element for the whole row.
  strided,   ///< Lane by lane.
  streamed,  ///< Aligned stores that go past the cache.
};

/// All that a kernel assumes of the layout.
struct Variant {
  bool flat = false;  ///< As Layout::is_flat.
  std::size_t rank = 1;
  std::size_t width = 1;
  std::size_t share = 1;  ///< Elements for each work item, a multiple of the width.
  /// An Access for the output and then each input. A string keeps a few without allocating.
  std::string accesses{};

  bool operator==(const Variant&) const = default;
};

/// An Expr whose types are known. The kernel's parameters are the layout, the output, `arrays` and
/// `scalars`.
struct Program {
  struct ArrayInput {
    std::size_t operand = 0;
    DType dtype = DType::float32;
  };
  /// A constant, or else an operand, as the type of the operation that uses it.
  struct ScalarInput {
    std::optional<Scalar> constant{};
    std::size_t operand = 0;
    DType dtype = DType::float32;
  };

  std::vector<ArrayInput> arrays;
  std::vector<ScalarInput> scalars;
  DType result = DType::float32;
  /// The widest type that it reads or computes, which sets the lanes of a vector.
  DType widest = DType::uint8;
  /// Statements that compute `result` from `input1`, `input2`... and `scalar0`, `scalar1`...
  std::string statements;
};

/// Throws, naming `name`, if an operation does not take its operands' types on this device.
Program make_program(std::string_view name, const ExprNode& root, std::span<const Operand> operands,
                     const Device& device);

/// What kernels/elementwise.cl needs in order to write the result as `output`.
std::map<std::string, std::string> kernel_macros(const Program& program, DType output,
                                                 const Variant& variant);

}  // namespace stoker::ops
