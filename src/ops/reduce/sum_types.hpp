#pragma once

#include <optional>

#include "ops/types.hpp"

namespace stoker::ops {

/// The type of NumPy's sums and products of a type.
constexpr DType sum_type(DType type) {
  if (is_float(type)) return type;
  return type == DType::boolean || is_signed_integer(type) ? DType::int64 : DType::uint64;
}

/// The float that values of `type` are converted to for a float output: one that holds both, as in
/// NumPy. Empty if there is no such output.
inline std::optional<DType> float_for_output(DType type, const Array& out) {
  if (out.is_null() || !is_float(out.dtype())) return std::nullopt;
  // Wide integers promote to float64, which the caller has not asked for.
  if (!is_float(type) && !out.device().properties().float64) return out.dtype();
  return promote_types(type, out.dtype());
}

/// The type that kernels add them up in. Unsigned integers wrap, where signed ones may not.
constexpr DType term_type(DType type) {
  return is_float(type) ? computed_type(type) : DType::uint64;
}

}  // namespace stoker::ops
