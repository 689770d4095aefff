// Launches the sorts that only CPUs have.

#include <algorithm>
#include <bit>

#include "ops/query/sort_kernel.hpp"
#include "ops/query/sorter.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// Enough that starting an item costs little beside them.
std::size_t rows_per_item(const Array& x) { return divide_up(16384, row_length(x)); }

std::size_t network_lanes(const Array& x) { return size_of(x.dtype()) == 8 ? 8 : 16; }

/// A network's work grows faster than a row.
std::size_t longest_for_network(const Array& x) {
  const std::size_t element = size_of(x.dtype());
  const std::size_t room = cpu_local_room(x.device()) / (network_lanes(x) * element);
  return std::min<std::size_t>(room, element == 2 ? 512 : 256);
}

/// Its places and positions take 16 bits.
std::size_t longest_for_short_radix(const Device& device) {
  return std::min<std::size_t>(cpu_local_room(device) / 2, UINT16_MAX);
}

}  // namespace

bool suits_network_sort(const Device& device, const Array& x) {
  if (row_length(x) > 48 && suits_quicksort(device, x)) return false;
  return is_cpu(device) && row_length(x) <= longest_for_network(x) &&
         x.size() / row_length(x) >= network_lanes(x);
}

void network_sort(const Queue& queue, const Array& x, const Array& y) {
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  const std::size_t share = round_up(rows_per_item(x), network_lanes(x));
  queue.launch(
      sort_kernel(x, "query/cpu_network_sort.cl", "network_sort", Macro{"WIDTH", network_lanes(x)},
                  Macro{"LONGEST", longest_for_network(x)}),
      {.grid = {divide_up(rows, share)}}, pointer(x), start(x), pointer(y), start(y), as_long(rows),
      static_cast<int>(length), as_long(share));
}

bool suits_short_radix_sort(const Device& device, const Array& x) {
  return is_cpu(device) && size_of(x.dtype()) <= 2 && row_length(x) >= 12 * size_of(x.dtype()) &&
         row_length(x) <= longest_for_short_radix(device);
}

void short_radix_sort(const Queue& queue, const Array& x, const Array& y, bool order) {
  const std::size_t length = row_length(x);
  const std::size_t rows = x.size() / length;
  const std::size_t share = rows_per_item(x);
  queue.launch(sort_kernel(x, "query/cpu_short_radix.cl", "short_radix_sort", Macro{"ORDER", order},
                           Macro{"LONGEST", longest_for_short_radix(queue.device())}),
               {.grid = {divide_up(rows, share)}}, pointer(x), start(x), pointer(y), start(y),
               as_long(rows), static_cast<int>(length), as_long(share));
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
  if (parts == 1) {
    const std::size_t share = rows_per_item(x);
    return run("quicksort_rows", divide_up(rows, share), pointer(x), start(x), pointer(y), start(y),
               as_long(length), as_long(rows), as_long(share));
  }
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
  return is_cpu(device) && size_of(x.dtype()) == 2 && row_length(x) >= 4 * keys_of_2_bytes;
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

}  // namespace stoker::ops
