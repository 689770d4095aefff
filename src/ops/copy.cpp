#include "ops/elementwise/evaluator.hpp"
#include "stoker/ops.hpp"

namespace stoker {
namespace {

Array retyped(const Array& array, DType dtype) {
  return {array.buffer(), dtype, array.shape(), array.strides(), array.offset()};
}

}  // namespace

Array copy(const Array& x, const Options& options) {
  const ops::Evaluator& identity = ops::Evaluator::identity();
  const std::array<Operand, 1> operands{x};
  const ops::Call call("copy", operands, options);
  const Array& out = options.out;
  if (out && out.dtype() != x.dtype()) return identity.evaluate(operands, options);

  if (x.is_contiguous() && (!out || (out.is_contiguous() && out.shape() == x.shape()))) {
    return call.run(x.shape(), x.dtype(), true,
                    [&](const Array& result) { call.queue().copy(result.buffer(), x.buffer()); });
  }
  // Moving bits needs one kernel for each size, and works for types that the device lacks.
  const DType bits = integer_dtype(size_of(x.dtype()), false);
  Options as_bits = options;
  if (out) as_bits.out = retyped(out, bits);
  return retyped(identity.evaluate(std::array{Operand(retyped(x, bits))}, as_bits), x.dtype());
}

}  // namespace stoker
