#pragma once

#include <cstddef>

#include "stoker/array.hpp"

namespace stoker::ops {

/// Stable sorts along the last axis. All arrays are contiguous, have one shape and some elements,
/// and do not overlap.

void sort_rows(const Queue& queue, const Array& x, const Array& sorted);
void argsort_rows(const Queue& queue, const Array& x, const Array& order);

/// Gives either or both; the other is null. The keys differ only in their lowest `bytes`.
void stable_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                 std::size_t bytes);

/// The two ways of stable_sort. The second is for GPUs, and takes 1 + merge_passes() launches.
void radix_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                std::size_t bytes);
void merge_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order);
std::size_t merge_passes(const Array& x);

/// The ways of sort_rows on a CPU.
bool suits_network_sort(const Device& device, const Array& x);
void network_sort(const Queue& queue, const Array& x, const Array& y);
bool suits_quicksort(const Device& device, const Array& x);
void quicksort(const Queue& queue, const Array& x, const Array& y);
bool suits_short_radix_sort(const Device& device, const Array& x);
/// With `order` it writes positions.
void short_radix_sort(const Queue& queue, const Array& x, const Array& y, bool order);
bool suits_counting_sort(const Device& device, const Array& x);
void counting_sort(const Queue& queue, const Array& x, const Array& y);

}  // namespace stoker::ops
