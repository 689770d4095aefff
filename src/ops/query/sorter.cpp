// Chooses among the sorting kernels in kernels/query/.

#include "ops/query/sorter.hpp"

#include <algorithm>
#include <bit>

#include "ops/kernels.hpp"
#include "ops/query/dense.hpp"
#include "ops/query/sort_steps.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

constexpr std::size_t radix_digits = 256;

/// Whether comparing every pair in a row costs less than any other way.
bool suits_rank_sort(const Device& device, const Array& x) {
  return row_length(x) <= (is_cpu(device) ? 256 : 8);
}

/// A radix pass takes a little longer than a merge, and several launches where a merge has one.
bool suits_merge_sort(const Device& device, const Array& x, std::size_t bytes) {
  if (group_size(device) < 32 || !has_narrow_rows(x)) return false;
  const bool fills_device = x.size() > 8192 * std::size_t{device.properties().compute_units};
  return merge_passes(x) <= (fills_device ? bytes + bytes / 4 : 3 * bytes - 2);
}

void rank_sort(const Queue& queue, const Array& x, const Array& y, bool order) {
  const Kernel& kernel = sort_kernel(x, "query/rank_sort.cl", "rank_sort", Macro{"ORDER", order});
  const int share = is_cpu(queue.device()) ? 1024 : 1;
  queue.launch(kernel, items_launch(queue.device(), kernel, divide_up(x.size(), share)), pointer(x),
               start(x), pointer(y), start(y), as_long(x.size()), static_cast<int>(row_length(x)),
               share);
}

bool suits_quicksort(const Device& device, const Array& x) {
  return is_cpu(device) && vector_width(device, DType::float32) == 16 && size_of(x.dtype()) >= 4 &&
         row_length(x) > 8;
}

void quicksort(const Queue& queue, const Array& x, const Array& y) {
  constexpr std::size_t least_part = 32768;
  constexpr std::size_t range_bytes = 32;
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  // Parts differ in size, so each core needs several.
  const std::size_t wanted = 8 * std::size_t{queue.device().properties().compute_units} / rows;
  const std::size_t parts =
      std::bit_floor(std::max<std::size_t>(std::min(wanted, length / least_part), 1));

  const auto run = [&](std::string_view name, std::size_t items, const auto&... arguments) {
    const Macro width{"WIDTH", 64 / size_of(x.dtype())};
    queue.launch(sort_kernel(x, "query/cpu_quicksort.cl", name, width),
                 {.grid = {items}, .block = {1}}, arguments...);
    queue.barrier();
  };
  const Buffer ranges = queue.allocate(rows * parts * range_bytes);
  const Buffer lossy = queue.allocate(rows * parts);
  run("quicksort_start", rows * parts, pointer(x), start(x), pointer(y), start(y), as_long(length),
      as_long(parts), ranges, lossy);
  for (std::size_t apart = parts; apart > 1; apart /= 2) {
    run("quicksort_split", rows * parts / apart, pointer(y), start(y), ranges, as_long(apart));
  }
  run("quicksort_finish", rows * parts, pointer(y), start(y), ranges);
  if (is_float(x.dtype())) {
    run("quicksort_restore", rows, pointer(x), start(x), pointer(y), start(y), as_long(length),
        as_long(parts), lossy);
  }
}

constexpr std::size_t keys_of_2_bytes = 65536;

bool suits_counting_sort(const Device& device, const Array& x) {
  return is_cpu(device) && size_of(x.dtype()) == 2 && row_length(x) >= keys_of_2_bytes;
}

void counting_sort(const Queue& queue, const Array& x, const Array& y) {
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  const std::size_t cores = queue.device().properties().compute_units;
  // A part's counts must fit in 32 bits.
  const std::size_t parts = std::max(std::min(cores / rows, length / (4 * keys_of_2_bytes)),
                                     divide_up(length, UINT32_MAX));
  const Buffer counts = queue.allocate(rows * parts * keys_of_2_bytes * sizeof(std::uint32_t));
  const std::string_view file = "query/cpu_counting_sort.cl";
  queue.launch(sort_kernel(x, file, "counting_sort_count"), {.grid = {rows * parts}, .block = {1}},
               pointer(x), start(x), as_long(length), as_long(parts), counts);
  queue.launch(sort_kernel(x, file, "counting_sort_write"), {.grid = {rows}, .block = {1}},
               pointer(x), start(x), pointer(y), start(y), as_long(length), as_long(parts), counts);
}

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
                       Macro{"NARROW", has_narrow_rows(x)},
                       Macro{"ORDER", static_cast<bool>(order)});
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
      if (!array) return array;
      return array.reshape({rows, length}).slice(0, {as_long(first), as_long(first + batch)});
    };
    radix_passes(queue, part(x), part(sorted), part(order), bytes);
  }
}

void stable_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                 std::size_t bytes) {
  if (suits_merge_sort(queue.device(), x, bytes)) return merge_sort(queue, x, sorted, order);
  radix_sort(queue, x, sorted, order, bytes);
}

void sort_rows(const Queue& queue, const Array& x, const Array& sorted) {
  if (suits_quicksort(queue.device(), x)) return quicksort(queue, x, sorted);
  if (suits_counting_sort(queue.device(), x)) return counting_sort(queue, x, sorted);
  if (suits_rank_sort(queue.device(), x)) return rank_sort(queue, x, sorted, false);
  stable_sort(queue, x, sorted, {}, size_of(x.dtype()));
}

void argsort_rows(const Queue& queue, const Array& x, const Array& order) {
  if (suits_rank_sort(queue.device(), x)) return rank_sort(queue, x, order, true);
  stable_sort(queue, x, {}, order, size_of(x.dtype()));
}

}  // namespace stoker::ops
