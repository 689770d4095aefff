#include "ops/query/dense.hpp"

#include <algorithm>

#include "stoker/ops.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {

Array dense(const Queue& queue, const Array& x) {
  if (x.is_contiguous()) return x;
  Array result = copy(x, {.queue = queue});
  queue.barrier();
  return result;
}

Array flattened(const Queue& queue, const Array& x) { return dense(queue, x).reshape({x.size()}); }

Launch items_launch(const Device& device, const Kernel& kernel, std::size_t items) {
  const std::size_t group = std::min(group_size(device), kernel.properties().max_group_size);
  return {.grid = {divide_up(items, group)}, .block = {group}};
}

AroundAxis::AroundAxis(const Shape& shape, std::size_t axis) : length(shape[axis]) {
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other != axis) (other < axis ? outer : inner) *= shape[other];
  }
}

}  // namespace stoker::ops
