#pragma once

// NumPy's rules for types and scalars. `name` is the operation that errors speak of.

#include <string_view>

#include "stoker/operation.hpp"
#include "support/error.hpp"

namespace stoker::ops {

constexpr bool is_half(DType type) { return type == DType::float16 || type == DType::bfloat16; }

/// The type that kernels hold a value in, as COMPUTED() in kernels/dtype.h.
constexpr DType computed_type(DType type) {
  if (type == DType::boolean) return DType::uint8;
  return is_half(type) ? DType::float32 : type;
}

/// The type in which kernels move elements without looking at them.
inline DType bits_type(DType type) { return integer_dtype(size_of(type), false); }

/// The smallest float that holds every value of the type, or float64.
inline DType float_for(DType type) {
  return is_float(type) ? type : promote_types(type, DType::float16);
}

/// NumPy's rule for what an output may be.
bool is_same_kind_cast(DType from, DType to);

/// Throws if the device cannot compute in the type.
void check_device_has(std::string_view name, DType type, const Device& device);

/// What a scalar is when it meets no array: bool, int64 or float64.
DType default_type(const Scalar& scalar);

/// The type that an array of `strong` and a scalar whose default_type() is `weak` give.
DType promote_weak(DType strong, DType weak);

double to_double(const Scalar& scalar);

/// The nearest value of a float type, or infinity.
double round_to(double value, DType type);

/// -1 or 1 if a scalar is below or above the range of an integer type, and otherwise 0.
int side_of_range(const Scalar& scalar, DType type);

/// The least or greatest value of an integer type.
Scalar end_of_range(DType type, int side);

/// A scalar converted to `type`, for a kernel's parameter of computed_type(). Throws if it is out
/// of an integer type's range.
Argument scalar_argument(std::string_view name, const Scalar& scalar, DType type);

}  // namespace stoker::ops
