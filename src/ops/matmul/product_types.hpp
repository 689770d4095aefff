#pragma once

#include "stoker/operation.hpp"

namespace stoker::ops {

/// The types in `a @ b`.
struct ProductTypes {
  /// Throws if the device lacks one, or the options do not go with them.
  ProductTypes(DType a, DType b, const Options& options, const Device& device);

  /// What both operands are converted to.
  DType operand;
  /// What the paths store.
  DType result;
  /// Whether the epilogue adds values that the type of the sums would round.
  bool finishes_in_float64 = false;
};

}  // namespace stoker::ops
