// Chooses among the sorting kernels in kernels/query/.

#include "ops/query/sorter.hpp"

#include "ops/kernels.hpp"
#include "ops/query/dense.hpp"
#include "ops/query/sort_steps.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// Whether comparing every pair in a row costs less than any other way.
bool suits_rank_sort(const Device& device, const Array& x) {
  return row_length(x) <= (is_cpu(device) ? 128 : 8);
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

}  // namespace

void stable_sort(const Queue& queue, const Array& x, const Array& sorted, const Array& order,
                 std::size_t bytes) {
  if (suits_merge_sort(queue.device(), x, bytes)) return merge_sort(queue, x, sorted, order);
  radix_sort(queue, x, sorted, order, bytes);
}

void sort_rows(const Queue& queue, const Array& x, const Array& sorted) {
  if (suits_network_sort(queue.device(), x)) return network_sort(queue, x, sorted);
  if (suits_quicksort(queue.device(), x)) return quicksort(queue, x, sorted);
  if (suits_counting_sort(queue.device(), x)) return counting_sort(queue, x, sorted);
  if (suits_short_radix_sort(queue.device(), x)) return short_radix_sort(queue, x, sorted, false);
  if (suits_rank_sort(queue.device(), x)) return rank_sort(queue, x, sorted, false);
  stable_sort(queue, x, sorted, {}, size_of(x.dtype()));
}

void argsort_rows(const Queue& queue, const Array& x, const Array& order) {
  if (suits_short_radix_sort(queue.device(), x)) return short_radix_sort(queue, x, order, true);
  if (suits_rank_sort(queue.device(), x)) return rank_sort(queue, x, order, true);
  stable_sort(queue, x, {}, order, size_of(x.dtype()));
}

}  // namespace stoker::ops
