#include "ops/query/dense.hpp"
#include "ops/query/sorter.hpp"
#include "ops/shapes.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"

namespace stoker {
namespace {

Array with_axis_last(const Array& x, std::size_t axis) {
  Axes order;
  for (std::size_t other = 0; other < x.rank(); ++other) {
    if (other != axis) order.push_back(static_cast<int>(other));
  }
  order.push_back(static_cast<int>(axis));
  return x.transpose(order);
}

Array sort_along(std::string_view name, const Array& x, const Options& options, bool order) {
  const std::array<Operand, 1> operands{x};
  const ops::Call call(name, operands, options);
  const std::size_t axis = ops::single_axis(name, options.axis.value_or(-1), x.shape());
  const DType dtype = order ? DType::int64 : x.dtype();
  return call.run(
      x.shape(), dtype, can_write_densely(call, dtype, operands), [&](const Array& result) {
        const Queue& queue = call.queue();
        const Array rows = ops::dense(queue, with_axis_last(x, axis));
        const Array target = with_axis_last(result, axis);
        const Array sorted = target.is_contiguous() ? target : empty(queue, rows.shape(), dtype);
        (order ? ops::argsort_rows : ops::sort_rows)(queue, rows, sorted);
        if (!target.is_contiguous()) copy(sorted, {.out = target, .queue = queue});
      });
}

}  // namespace

Array sort(const Array& x, const Options& options) { return sort_along("sort", x, options, false); }

Array argsort(const Array& x, const Options& options) {
  // NumPy flattens a 0-d array here, though not for sort.
  return sort_along("argsort", !x.is_null() && x.rank() == 0 ? x.reshape({1}) : x, options, true);
}

}  // namespace stoker
