// Launches kernels/query/radix_sort.cl.

#include "ops/query/cumsum.hpp"
#include "ops/query/sort_steps.hpp"
#include "ops/query/sorter.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

constexpr std::size_t radix_digits = 256;

/// It mirrors Pass in kernels/query/radix_sort.cl.
struct RadixPass {
  std::int64_t length, tile_length, tiles, shift, x_start;
  SortOutput output;
};

std::size_t radix_share(std::size_t group) { return group == 1 ? 262144 : 16; }

void radix_passes(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                  std::size_t bytes) {
  const std::size_t group = group_size(queue.device());
  const std::size_t share = radix_share(group);
  const auto kernel = [&](std::string_view name) -> const Kernel& {
    return sort_kernel(x, "query/radix_sort.cl", name, Macro{"GROUP", group}, Macro{"SHARE", share},
                       Macro{"NARROW", has_narrow_rows(x)}, Macro{"ORDER", !order.is_null()});
  };
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  const std::size_t tiles = divide_up(length, group * share);
  const Array counts = empty(queue, {rows, radix_digits * tiles}, DType::int64);
  run_sort_steps(queue, x, sorted, order, bytes, [&](std::size_t byte, const SortStep& step) {
    const RadixPass pass{as_long(length),   as_long(group * share), as_long(tiles),
                         as_long(8 * byte), start(step.from),       step.output};
    const Launch each_tile{.grid = {rows * tiles}};
    queue.launch(kernel("radix_count"), each_tile, pass, pointer(step.from), pointer(counts));
    running_sums(queue, counts, counts, 1);
    queue.launch(kernel("radix_move"), each_tile, pass, pointer(step.from), pointer(step.to),
                 pointer(counts), pointer(step.old_order), pointer(step.new_order));
  });
}

}  // namespace

void radix_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                std::size_t bytes) {
  // A tile's counts can be several times the size of a short row, so rows go in batches.
  constexpr std::size_t most_tiles = 8 * mib / (radix_digits * sizeof(std::int64_t));
  const std::size_t group = group_size(queue.device());
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  const std::size_t batch = divide_up(most_tiles, divide_up(length, group * radix_share(group)));
  for (std::size_t first = 0; first < rows; first += batch) {
    const auto part = [&](const Array& array) {
      if (array.is_null()) return array;
      return array.reshape({rows, length}).slice(0, {as_long(first), as_long(first + batch)});
    };
    radix_passes(queue, part(x), part(sorted), part(order), bytes);
  }
}

}  // namespace stoker::ops
