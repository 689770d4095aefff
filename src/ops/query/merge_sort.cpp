// The launches of kernels/query/merge_sort.cl.

#include <algorithm>
#include <bit>

#include "ops/query/dense.hpp"
#include "ops/query/sort_steps.hpp"
#include "ops/query/sorter.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// It mirrors Pass in the kernel.
struct MergePass {
  std::size_t rows, length, tiles, run;
  std::int64_t x_start;
  SortOutput output;
};

/// The elements for each work item. Fewer end sooner on an idle device, and more need fewer merges.
std::size_t merge_share(const Device& device, const Array& x) {
  const std::size_t group = group_size(device);
  const std::size_t length = row_length(x);
  if (length <= 4 * group && x.size() <= 64 * group) return 4;
  const std::size_t larger_tile_bytes = 17 * group * (size_of(x.dtype()) + sizeof(std::uint16_t));
  const bool fits = larger_tile_bytes <= local_room(device);
  return length > 8 * group && fits ? 16 : 8;
}

}  // namespace

std::size_t merge_passes(const Array& x) {
  const std::size_t tile = group_size(x.device()) * merge_share(x.device(), x);
  return std::bit_width((row_length(x) - 1) / tile);
}

void merge_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order) {
  const std::size_t group = group_size(queue.device());
  const std::size_t share = merge_share(queue.device(), x);
  const std::size_t tile = group * share;
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  const std::size_t tiles = divide_up(length, tile);
  const std::size_t room = std::clamp(std::bit_ceil(length), share, tile);
  const Launch launch{.grid = {divide_up(rows, tile / room) * tiles}};
  const auto kernel = [&](std::string_view name) -> const Kernel& {
    return sort_kernel(x, "query/merge_sort.cl", name, Macro{"GROUP", group}, Macro{"SHARE", share},
                       Macro{"ORDER", !order.is_null()});
  };
  run_sort_steps(queue, x, sorted, order, 1 + merge_passes(x),
                 [&](std::size_t number, const SortStep& step) {
                   const std::size_t run = number == 0 ? room : tile << (number - 1);
                   const MergePass pass{rows, length, tiles, run, start(step.from), step.output};
                   if (number == 0) {
                     return queue.launch(kernel("sort_tiles"), launch, pass, pointer(step.from),
                                         pointer(step.to), pointer(step.new_order));
                   }
                   queue.launch(kernel("merge_runs"), launch, pass, pointer(step.from),
                                pointer(step.to), pointer(step.new_order), pointer(step.old_order));
                 });
}

}  // namespace stoker::ops
