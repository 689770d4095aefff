#pragma once

// How each built-in operation is swept.

#include <vector>

#include "stoker/operation.hpp"
#include "stoker/sweep.hpp"

namespace stoker::bench {

/// The shapes that an operation is swept over, and those that it takes.
enum class Form {
  any,      ///< Lengths, or any shape.
  flat,     ///< Lengths.
  rows,     ///< 4096 rows, or any shape.
  matrix,   ///< Squares, or any two sizes.
  product,  ///< Cubes, or any MxKxN.
};

Form form_of(const Operation& operation);

/// The inputs and the check, for a shape that has all the axes of its form.
Problem problem_for(const Device& device, const Operation& operation, DType dtype,
                    const Shape& shape);

/// Runs the operation on a problem's inputs. `out` may be null.
class Invocation {
 public:
  Invocation(const Operation& operation, DType dtype);

  Array operator()(Inputs inputs, const Array& out) const;
  const Options& options() const { return options_; }

 private:
  const Operation* operation_;
  Options options_;
  std::optional<Scalar> scalar_;  ///< The operand after the arrays.
};

}  // namespace stoker::bench
