#include "ops/query/dense.hpp"

#include "stoker/ops.hpp"

namespace stoker::ops {

Array dense(const Queue& queue, const Array& x) {
  if (x.is_contiguous()) return x;
  Array result = copy(x, {.queue = queue});
  queue.barrier();
  return result;
}

Array flattened(const Queue& queue, const Array& x) { return dense(queue, x).reshape({x.size()}); }

AroundAxis::AroundAxis(const Shape& shape, std::size_t axis) : length(shape[axis]) {
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other != axis) (other < axis ? outer : inner) *= shape[other];
  }
}

}  // namespace stoker::ops
