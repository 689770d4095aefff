#pragma once

#include "ops/types.hpp"

namespace stoker::ops {

/// The type of NumPy's sums and products of a type.
constexpr DType sum_type(DType type) {
  if (is_float(type)) return type;
  return type == DType::boolean || is_signed_integer(type) ? DType::int64 : DType::uint64;
}

/// The type that kernels add them up in. Unsigned integers wrap, where signed ones may not.
constexpr DType term_type(DType type) {
  return is_float(type) ? computed_type(type) : DType::uint64;
}

}  // namespace stoker::ops
