#pragma once

// NumPy's functions that rearrange axes. A view shares the storage of `x`, and queues no work.

#include <optional>
#include <vector>

#include "stoker/operation.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// A view without these axes, which must have size 1, or else without all that have.
Array squeeze(const Array& x, const std::optional<Axes>& axes = {});
/// A view with new axes of size 1, at these positions in the result.
Array expand_dims(const Array& x, const Axes& axes);
/// A view with two axes swapped.
Array swapaxes(const Array& x, int first, int second);
/// A view with one axis at another position, and the rest in their order.
Array moveaxis(const Array& x, int from, int to);
/// A view that runs backwards along these axes, or else along all.
Array flip(const Array& x, const std::optional<Axes>& axes = {});

/// A copy of the elements in C order, with one axis. It is made on the device's default queue.
Array flatten(const Array& x);
/// The same, but a view if `x` is contiguous.
Array ravel(const Array& x);

/// Joins arrays of one shape along a new axis, which is `options.axis` of the result, or else its
/// first. It queues the work and returns, as concatenate() does.
Array stack(const std::vector<Array>& arrays, const Options& options = {});

}  // namespace stoker

#pragma GCC visibility pop
