#include <utility>

#include "ops/query/dense.hpp"
#include "ops/shapes.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"
#include "support/error.hpp"

namespace stoker {

Array concatenate(const std::vector<Array>& arrays, const Options& options) {
  if (arrays.empty()) bad_input("concatenate: there are no arrays; give at least one");
  const std::vector<Operand> operands(arrays.begin(), arrays.end());
  const ops::Call call("concatenate", operands, options);
  const Shape& first = arrays[0].shape();
  const std::size_t axis = ops::single_axis("concatenate", options.axis.value_or(0), first);

  Shape shape = first;
  shape[axis] = 0;
  DType dtype = arrays[0].dtype();
  for (const Array& array : arrays) {
    Shape expected = first;
    if (array.rank() == first.size()) expected[axis] = array.shape()[axis];
    if (array.shape() != expected) {
      bad_input("concatenate: the shapes {} and {} do not join; they may differ only on axis {}",
                to_string(first), to_string(array.shape()), axis);
    }
    shape[axis] += array.shape()[axis];
    ops::checked_size("concatenate", shape, dtype);
    dtype = promote_types(dtype, array.dtype());
  }

  return call.run(shape, dtype, can_write_densely(call, dtype, operands), [&](const Array& result) {
    std::ptrdiff_t end = 0;
    for (const Array& array : arrays) {
      const std::ptrdiff_t begin = std::exchange(end, end + ops::as_long(array.shape()[axis]));
      copy(array,
           {.out = result.slice(static_cast<int>(axis), {begin, end}), .queue = call.queue()});
    }
  });
}

}  // namespace stoker
