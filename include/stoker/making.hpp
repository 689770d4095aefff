#pragma once

// Making and filling arrays. Each function queues its work and returns, and can be captured.

#include <cstdint>

#include "stoker/operation.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// Sets every element of a view. The value must be in the range of an integer type.
void fill(const Array& x, const Scalar& value, const Options& options = {});
inline void clear(const Array& x, const Options& options = {}) { fill(x, 0, options); }

Array full(const Device& device, const Shape& shape, const Scalar& value,
           DType dtype = DType::float32, const Options& options = {});
inline Array zeros(const Device& device, const Shape& shape, DType dtype = DType::float32,
                   const Options& options = {}) {
  return full(device, shape, 0, dtype, options);
}
inline Array ones(const Device& device, const Shape& shape, DType dtype = DType::float32,
                  const Options& options = {}) {
  return full(device, shape, 1, dtype, options);
}

/// These are contiguous, with the shape and device of `x`, and its type unless one is given.
inline Array empty_like(const Array& x, std::optional<DType> dtype = {}) {
  return empty(x.device(), x.shape(), dtype.value_or(x.dtype()));
}
inline Array full_like(const Array& x, const Scalar& value, std::optional<DType> dtype = {},
                       const Options& options = {}) {
  return full(x.device(), x.shape(), value, dtype.value_or(x.dtype()), options);
}
inline Array zeros_like(const Array& x, std::optional<DType> dtype = {},
                        const Options& options = {}) {
  return full_like(x, 0, dtype, options);
}
inline Array ones_like(const Array& x, std::optional<DType> dtype = {},
                       const Options& options = {}) {
  return full_like(x, 1, dtype, options);
}

/// `count` evenly spaced values from `start` to `stop`, or without `endpoint` short of it. As in
/// NumPy they are computed in float64, and rounded down for an integer type.
Array linspace(const Device& device, double start, double stop, std::size_t count,
               bool endpoint = true, DType dtype = DType::float32, const Options& options = {});

/// `start`, `start + step` and so on, short of `stop`. The type is `options.dtype`, or else int64
/// if all three are integers and float64 if not.
Array arange(const Device& device, const Scalar& start, const Scalar& stop, const Scalar& step = 1,
             const Options& options = {});
inline Array arange(const Device& device, const Scalar& stop) { return arange(device, 0, stop); }

/// A matrix with ones on a diagonal, which is above the main one if positive.
Array eye(const Device& device, std::size_t rows, std::optional<std::size_t> columns = {},
          std::ptrdiff_t diagonal = 0, DType dtype = DType::float32, const Options& options = {});

/// Random floats in [0, 1). The element at each position in C order depends only on that position,
/// the seed and the type, so it is the same on every device and in every replay.
Array uniform(const Device& device, const Shape& shape, std::uint64_t seed,
              DType dtype = DType::float32, const Options& options = {});
/// The same with mean 0 and variance 1. Devices agree to rounding.
Array normal(const Device& device, const Shape& shape, std::uint64_t seed,
             DType dtype = DType::float32, const Options& options = {});

}  // namespace stoker

#pragma GCC visibility pop
