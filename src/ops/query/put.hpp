#pragma once

#include "stoker/array.hpp"

namespace stoker::ops {

/// The shape of what integer `indices` pick along an axis of `x`.
Shape picked_shape(const Array& x, const Array& indices, std::size_t axis);

/// Stores `values`, which have the type of `x` and broadcast to picked_shape(). As in NumPy, the
/// last one for a repeated index stays. An index out of range stores nothing, and is a fault.
void put(const Array& x, const Array& indices, const Array& values, std::size_t axis);

}  // namespace stoker::ops
