#pragma once

#include <cstddef>

#include "stoker/array.hpp"

namespace stoker::ops {

/// Stable sorts along the last axis. All arrays are contiguous, have one shape and some elements,
/// and do not overlap.

void sort_rows(const Queue& queue, const Array& x, const Array& sorted);
void argsort_rows(const Queue& queue, const Array& x, const Array& order);

/// Gives both, or with a null `order` only the first. It looks at the lowest `bytes` of each key.
void radix_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                std::size_t bytes);

}  // namespace stoker::ops
