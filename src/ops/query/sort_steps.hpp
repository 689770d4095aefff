#pragma once

#include <array>

#include "ops/query/sort_kernel.hpp"

namespace stoker::ops {

/// It mirrors Output in kernels/query/sort_output.h.
struct SortOutput {
  std::int64_t y_start, order_start, keeps_elements, is_last;
};

/// The arrays of one step of a sort. Where it needs none, another stands in.
struct SortStep {
  const Array& from;
  const Array& old_order;
  const Array& to;
  const Array& new_order;
  SortOutput output;
};

inline bool has_narrow_rows(const Array& x) { return row_length(x) <= INT32_MAX; }

/// Calls `run(number, step)` `count` times. The steps alternate between two arrays of elements and
/// two of positions, and the last writes `sorted` and `order`, either of which may be null.
template <class Run>
void run_sort_steps(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                    std::size_t count, const Run& run) {
  const Array unused = empty(queue, {1}, DType::int64);
  const auto spare = [&](bool needed, DType dtype) {
    return needed ? empty(queue, x.shape(), dtype) : unused;
  };
  const DType position = has_narrow_rows(x) ? DType::uint32 : DType::int64;
  const std::array elements{sorted.is_null() ? spare(count > 2, x.dtype()) : sorted,
                            spare(count > 1, x.dtype())};
  const bool has_order = !order.is_null();
  const std::array orders{spare(has_order && count > 2, position),
                          spare(has_order && count > 1, position)};
  for (std::size_t number = 0; number < count; ++number) {
    const std::size_t side = (count - 1 - number) % 2;
    const bool is_last = number == count - 1;
    const Array& to = elements[side];
    const Array& new_order = is_last && has_order ? order : orders[side];
    run(number, SortStep{number == 0 ? x : elements[1 - side],
                         orders[1 - side],
                         to,
                         new_order,
                         {start(to), start(new_order), !is_last || !sorted.is_null(), is_last}});
    queue.barrier();
  }
}

}  // namespace stoker::ops
