#include <algorithm>
#include <bit>

#include "ops/query/cumsum.hpp"
#include "ops/query/dense.hpp"
#include "ops/reduce/sum_types.hpp"
#include "ops/shapes.hpp"
#include "stoker/query.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace ops {
namespace {

/// It mirrors Scan in kernels/query/cumsum.cl.
struct Scan {
  std::int64_t outer, length, inner, segments, segment_length, share, x_start, y_start, only_totals;
};

}  // namespace

void running_sums(const Queue& queue, const Array& x, const Array& y, std::size_t axis) {
  constexpr std::size_t cpu_share = 16384;
  const DType term = term_type(y.dtype());
  const std::size_t item_share = 64 / size_of(term);
  const Device device = queue.device();
  const bool cpu = is_cpu(device);
  const AroundAxis around(x.shape(), axis);
  std::size_t group = around.inner == 1 ? group_size(device) : 1;
  const bool short_rows = group > 1 && around.length <= std::min<std::size_t>(160, group);
  if (group > 32 && !short_rows) {
    group = std::clamp<std::size_t>(std::bit_ceil(divide_up(around.length, item_share)), 32, group);
  }
  const std::size_t strip = cpu && around.inner > 1 ? 512 : 1;
  std::size_t segment_length = cpu ? 4096 : group > 1 ? group * item_share : 256;
  // Integers lose nothing in a long sum, so they need segments only to occupy the cores.
  const std::size_t lines = around.outer * divide_up(around.inner, strip);
  if (cpu && !is_float(term) && lines >= device.properties().compute_units)
    segment_length = around.length;
  const std::size_t segments = divide_up(around.length, segment_length);
  const std::size_t pieces = around.outer * segments * divide_up(around.inner, strip);
  std::size_t share = cpu ? divide_up(cpu_share, x.size() / pieces) : 1;
  if (short_rows) share = segment_length / around.length;

  const Kernel& kernel = builtin_kernel(device, "query/cumsum.cl", "cumsum", y.dtype(),
                                        {{"INPUT", type_code(x.dtype())},
                                         {"OUTPUT", type_code(y.dtype())},
                                         {"TERM", type_code(term)},
                                         {"GROUP", group},
                                         {"SHARE", item_share},
                                         {"SHORT", short_rows},
                                         {"STRIP", strip}});
  const Launch launch = group > 1 ? Launch{.grid = {divide_up(pieces, share)}}
                                  : items_launch(device, kernel, divide_up(pieces, share));
  const Shape totals_shape = segments > 1 ? Shape{around.outer, segments, around.inner} : Shape{1};
  const Array totals = empty(queue, totals_shape, term);
  const auto run = [&](bool only_totals) {
    const Scan scan{as_long(around.outer),
                    as_long(around.length),
                    as_long(around.inner),
                    as_long(segments),
                    as_long(segment_length),
                    as_long(share),
                    start(x),
                    start(y),
                    only_totals};
    queue.launch(kernel, launch, scan, pointer(x), pointer(y), pointer(totals));
    queue.barrier();
  };
  if (segments > 1) {
    run(true);
    running_sums(queue, totals, totals, 1);
  }
  run(false);
}

}  // namespace ops

Array cumsum(const Array& x, const Options& options) {
  const std::array<Operand, 1> operands{x};
  const ops::Call call("cumsum", operands, options);
  const Shape shape = options.axis && x.rank() != 0 ? x.shape() : Shape{x.size()};
  const std::size_t axis = ops::single_axis("cumsum", options.axis.value_or(0), shape);
  const DType dtype = options.dtype.value_or(
      ops::float_for_output(x.dtype(), options.out).value_or(ops::sum_type(x.dtype())));
  for (const DType type : {x.dtype(), dtype}) ops::check_device_has("cumsum", type, call.device());
  return call.run(shape, dtype, can_write_densely(call, dtype, operands), [&](const Array& y) {
    ops::running_sums(call.queue(), ops::dense(call.queue(), x).reshape(shape), y, axis);
  });
}

}  // namespace stoker
