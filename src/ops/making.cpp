#include "stoker/making.hpp"

#include <array>
#include <cmath>

#include "ops/elementwise/evaluator.hpp"
#include "ops/rows.hpp"
#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"

namespace stoker {
namespace {

/// The elements that kernels/making.cl makes from one set of counters.
constexpr std::size_t made_block = 64;

/// Has `write` fill a new array of the type, or the caller's output if that is one it can write.
template <class Write>
Array make_array(std::string_view name, const Device& device, const Shape& shape, DType dtype,
                 const Options& options, bool needs_contiguous, const Write& write) {
  Options placed = options;
  if (!placed.queue) placed.queue = device.queue();
  const ops::Call call(name, {}, placed);
  if (call.device() != device) {
    bad_input("{}: the device is {} but the queue is on {}; use one device", name, device.id(),
              call.device().id());
  }
  if (options.dtype.value_or(dtype) != dtype) {
    bad_input("{}: the type is {} but the options say {}; give it as a parameter", name,
              name_of(dtype), name_of(*options.dtype));
  }
  if (options.shape.value_or(shape) != shape) {
    bad_input("{}: the shape is {} but the options say {}; give it as a parameter", name,
              to_string(shape), to_string(*options.shape));
  }
  ops::checked_size(name, shape, dtype);
  ops::check_device_has(name, dtype, device);
  const Array& out = options.out;
  const bool direct =
      !out.is_null() && out.dtype() == dtype && (out.is_contiguous() || !needs_contiguous);
  return call.run(shape, dtype, direct, [&](const Array& result) { write(call, result); });
}

void write_value(const ops::Call& call, const Array& x, const Scalar& value) {
  const auto make = [&] {
    const auto input = std::make_shared<ops::ExprNode>();
    const ops::ExprNode cast{.operation = &operation("astype"),
                             .operands = {input},
                             .options = std::make_shared<Options>(Options{.dtype = x.dtype()})};
    return ops::Evaluator("fill", {std::make_shared<ops::ExprNode>(cast)}, 1);
  };
  const std::array<Operand, 1> operands{value};
  const ops::Evaluator& filler = immortal<ops::Memo<DType, ops::Evaluator>>().get(x.dtype(), make);
  filler.program(call, operands).launch(call, operands, {&x, 1});
}

/// Runs kernels/making.cl, whose `KIND` is one of these.
enum class Sequence { range, uniform, normal };

void write_sequence(const ops::Call& call, const Array& x, Sequence kind, const Argument& first,
                    const Argument& second) {
  const Device& device = call.device();
  const bool cpu = ops::is_cpu(device);
  const std::size_t width = ops::vector_width(device, x.dtype());
  const std::size_t share = cpu ? 1024 / width : 1;
  const bool aligned = ops::position_of(x.buffer()) % (width * size_of(x.dtype())) == 0;
  const Kernel& kernel = ops::builtin_kernel(device, "making.cl", "make", x.dtype(),
                                             {{"KIND", static_cast<std::size_t>(kind)},
                                              {"WIDTH", width},
                                              {"SHARE", share},
                                              {"IS_ALIGNED", aligned}});
  const std::size_t parts = divide_up(x.size(), made_block) * (made_block / 4 / width);
  call.queue().launch(kernel, ops::items_launch(device, kernel, divide_up(parts, share)),
                      ops::pointer_to(x.buffer()), ops::start_index(x.buffer(), x.dtype()),
                      static_cast<std::int64_t>(x.size()), first, second);
}

Array random_floats(std::string_view name, Sequence kind, const Device& device, const Shape& shape,
                    std::uint64_t seed, DType dtype, const Options& options) {
  if (!is_float(dtype)) bad_input("{}: it makes floats, not {}", name, name_of(dtype));
  if (options.seed.value_or(seed) != seed) {
    bad_input("{}: the seed is {} but the options say {}; give it as a parameter", name, seed,
              *options.seed);
  }
  return make_array(name, device, shape, dtype, options, true, [&](auto& call, const Array& x) {
    write_sequence(call, x, kind, static_cast<std::uint32_t>(seed),
                   static_cast<std::uint32_t>(seed >> 32));
  });
}

/// Holds the difference of any two integer scalars.
__extension__ using WideInteger = __int128;

/// An arithmetic progression, in integers if its three scalars all are.
class Progression {
 public:
  Progression(const Scalar& start, const Scalar& stop, const Scalar& step)
      : start_(start), step_(step) {
    for (const Scalar& each : {start, stop, step})
      whole_ = whole_ && !is_float(ops::default_type(each));
    const auto [from, to, by] =
        std::array{ops::to_double(start), ops::to_double(stop), ops::to_double(step)};
    double count = std::ceil((to - from) / by);
    if (by == 0 || !(count < 0x1p62)) {
      bad_input("arange: steps of {} from {} do not reach {} in fewer than 2^62; change them", by,
                from, to);
    }
    // The quotient can underflow, as it does for an infinite step.
    if (count == 0 && to != from && (to > from) == (by > 0)) count = 1;
    size_ = static_cast<std::size_t>(std::max(count, 0.0));
    if (!whole_) return;
    const WideInteger span = wide(stop) - wide(start) + wide(step) - (by > 0 ? 1 : -1);
    size_ = static_cast<std::size_t>(std::max<WideInteger>(span / wide(step), 0));
  }

  bool is_whole() const { return whole_; }
  std::size_t size() const { return size_; }

  /// One of the first `size()` values.
  Scalar at(std::size_t index) const {
    if (index == 0) return start_;
    if (!whole_) return ops::to_double(start_) + static_cast<double>(index) * ops::to_double(step_);
    const WideInteger value = wide(start_) + wide(step_) * index;
    if (value < 0) return static_cast<std::int64_t>(value);
    return static_cast<std::uint64_t>(value);
  }

 private:
  static WideInteger wide(const Scalar& scalar) {
    return std::visit([](auto value) { return static_cast<WideInteger>(value); }, scalar.value());
  }

  Scalar start_;
  Scalar step_;
  bool whole_ = true;
  std::size_t size_ = 0;
};

}  // namespace

void fill(const Array& x, const Scalar& value, const Options& options) {
  if (!options.out.is_null()) bad_input("fill: it writes to its first operand; leave `out` out");
  Options into = options;
  into.out = x;
  make_array("fill", x.device(), x.shape(), x.dtype(), into, false,
             [&](auto& call, const Array& result) { write_value(call, result, value); });
}

Array full(const Device& device, const Shape& shape, const Scalar& value, DType dtype,
           const Options& options) {
  return make_array("full", device, shape, dtype, options, false,
                    [&](auto& call, const Array& result) { write_value(call, result, value); });
}

Array arange(const Device& device, const Scalar& start, const Scalar& stop, const Scalar& step,
             const Options& options) {
  const Progression values(start, stop, step);
  const DType dtype = options.dtype.value_or(values.is_whole() ? DType::int64 : DType::float64);
  if (dtype == DType::boolean) bad_input("arange: it makes numbers, not bool; give another dtype");
  // As in NumPy, the first two elements set the step.
  const auto element = [&](std::size_t index) {
    return ops::scalar_argument("arange", values.at(std::min(index, values.size() - 1)), dtype);
  };
  if (values.size() != 0) element(values.size() - 1);
  return make_array("arange", device, {values.size()}, dtype, options, true,
                    [&](auto& call, const Array& x) {
                      write_sequence(call, x, Sequence::range, element(0), element(1));
                    });
}

Array linspace(const Device& device, double start, double stop, std::size_t count, bool endpoint,
               DType dtype, const Options& options) {
  ops::check_device_has("linspace", DType::float64, device);
  const auto write = [&](const ops::Call& call, const Array& x) {
    const Array values =
        arange(device, 0, count, 1, {.queue = call.queue(), .dtype = DType::float64});
    // A fused kernel could round the product and the sum as one, where NumPy rounds each.
    const Options in_place{.out = values, .queue = call.queue()};
    const auto steps = static_cast<double>(std::max<std::size_t>(count - (endpoint ? 1 : 0), 1));
    const double step = (stop - start) / steps;
    const bool underflows = step == 0;
    if (underflows) divide(values, steps, in_place);
    multiply(values, underflows ? stop - start : step, in_place);
    add(values, start, in_place);
    if (endpoint && count > 1) write_value(call, values.at(-1), stop);
    if (is_integer(dtype)) floor(values, in_place);
    astype(values, dtype, {.out = x, .queue = call.queue()});
  };
  return make_array("linspace", device, {count}, dtype, options, false, write);
}

Array eye(const Device& device, std::size_t rows, std::optional<std::size_t> columns,
          std::ptrdiff_t diagonal, DType dtype, const Options& options) {
  const auto write = [&](const ops::Call& call, const Array& x) {
    write_value(call, x, 0);
    const std::ptrdiff_t away = diagonal < 0 ? -std::max(diagonal, -PTRDIFF_MAX) : diagonal;
    const Array corner = x.slice(diagonal < 0 ? 0 : 1, {.start = away});
    if (corner.size() == 0) return;
    call.queue().barrier();
    const Shape length{std::min(corner.shape()[0], corner.shape()[1])};
    const Strides step{corner.strides()[0] + corner.strides()[1]};
    write_value(call, Array(corner.buffer(), dtype, length, step, corner.offset()), 1);
  };
  return make_array("eye", device, {rows, columns.value_or(rows)}, dtype, options, false, write);
}

Array uniform(const Device& device, const Shape& shape, std::uint64_t seed, DType dtype,
              const Options& options) {
  return random_floats("uniform", Sequence::uniform, device, shape, seed, dtype, options);
}

Array normal(const Device& device, const Shape& shape, std::uint64_t seed, DType dtype,
             const Options& options) {
  return random_floats("normal", Sequence::normal, device, shape, seed, dtype, options);
}

}  // namespace stoker
