#include "ops/elementwise/evaluator.hpp"
#include "ops/kernels.hpp"
#include "ops/transpose/tiles.hpp"
#include "stoker/ops.hpp"

namespace stoker {
Array copy(const Array& x, const Options& options) {
  const ops::Evaluator& identity = ops::Evaluator::identity();
  const std::array<Operand, 1> operands{x};
  const ops::Call call("copy", operands, options);
  const Array& out = options.out;
  if (!out.is_null() && out.dtype() != x.dtype()) return identity.evaluate(operands, options);

  // A CPU's driver copies on one core.
  const bool by_driver = !ops::is_cpu(call.device()) || x.buffer().size() < (std::size_t{1} << 20);
  if (by_driver && x.is_contiguous() &&
      (out.is_null() || (out.is_contiguous() && out.shape() == x.shape()))) {
    return call.run(x.shape(), x.dtype(), true,
                    [&](const Array& result) { call.queue().copy(result.buffer(), x.buffer()); });
  }
  const Array to = out.is_null() ? empty(call.queue(), x.shape(), x.dtype()) : out;
  if (const auto tiles = ops::TransposingCopy::plan(to, x)) {
    call.check_output(x.shape(), x.dtype());
    call.queue_waits();
    tiles->run(call.queue());
    return to;
  }
  // Moving bits needs one kernel for each size, and works for types that the device lacks.
  Options of_bits = options;
  of_bits.out = ops::as_bits(to);
  identity.evaluate(std::array{Operand(ops::as_bits(x))}, of_bits);
  return to;
}

}  // namespace stoker
