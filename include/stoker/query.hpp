#pragma once

// What a query engine needs: gathering, filtering, prefix sums, scattering, joining and sorting.
// Each queues its work and returns, unless it says that it waits.
//
// Indices may have any integer type, and negative ones count from the end. One that is out of range
// is found on the device: the operation returns as usual, and the next wait or read throws.

#include <vector>

#include "stoker/operation.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// The elements at `indices` along `options.axis`, or with no axis those of the flattened array.
/// An index out of range gives 0.
Array take(const Array& x, const Array& indices, const Options& options = {});

/// A copy of `x` in which `values` have been added at `indices` along `options.axis`, by default
/// the first. With `{.out = x}` it is NumPy's `add.at`: a repeated index adds each time. `values`
/// broadcast to the shape that take() would give. An index out of range adds nothing.
Array scatter_add(const Array& x, const Array& indices, const Operand& values,
                  const Options& options = {});

// The sizes of the next four depend on the data, so they wait for it and cannot be captured. Given
// an output, it must have the size of the result.

/// `x[mask]`: the elements, in C order, at which a mask of the same shape is not zero.
Array extract(const Array& mask, const Array& x, const Options& options = {});
/// The slices along `options.axis` at which a mask with one axis is not zero.
Array compress(const Array& mask, const Array& x, const Options& options = {});
/// The int64 positions, in C order, of the elements that are not zero.
Array flatnonzero(const Array& x, const Options& options = {});
/// The same as coordinates, with a row for each axis of `x`.
Array nonzero(const Array& x, const Options& options = {});

/// Running sums along `options.axis`, or with no axis of the flattened array. They have the type
/// that sum() gives.
Array cumsum(const Array& x, const Options& options = {});

/// Joins arrays along `options.axis`, by default the first, in their common type.
Array concatenate(const std::vector<Array>& arrays, const Options& options = {});

/// A stable sort along `options.axis`, by default the last. NaN comes last.
Array sort(const Array& x, const Options& options = {});
/// The int64 indices that sort() would take.
Array argsort(const Array& x, const Options& options = {});

}  // namespace stoker

#pragma GCC visibility pop
