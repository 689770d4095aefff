// Selection by mask, whose results have a size that depends on the data.

#include "ops/query/cumsum.hpp"
#include "ops/query/dense.hpp"
#include "ops/shapes.hpp"
#include "runtime/lists/capture.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace ops {
namespace {

/// A mask whose set elements have been counted, tile by tile.
class Selection {
 public:
  /// Waits for the count. Its elements will be those of `x`, or with a null one their positions.
  Selection(const Call& call, const Array& mask, const Array& x = {})
      : call_(call), group_(group_size(call.device())), share_(group_ == 1 ? 16384 : 16), x_(x) {
    if (runtime::Capture::current() != nullptr) {
      bad_input(
          "{}: the size of its result depends on the data, so it cannot be captured; call it "
          "outside the capture, or use where",
          call.name());
    }
    call.queue_waits();
    if (mask.size() == 0) return;
    const Queue& queue = call.queue();
    const bool is_bytes = size_of(mask.dtype()) == 1;
    mask_ = dense(queue, is_bytes ? mask : astype(mask, DType::boolean, {.queue = queue}));
    ends_ = empty(queue, {divide_up(mask.size(), group_ * share_)}, DType::int64);
    launch("select_count", pointer(ends_));
    running_sums(queue, ends_, ends_, 0);
    queue.read(std::span{&count_, 1}, ends_.slice(0, {.start = -1}).buffer());
  }

  std::size_t count() const { return count_; }

  /// `y` is contiguous.
  void write(const Array& y) const {
    const Array x = x_.is_null() ? ends_ : dense(call_.queue(), x_);
    launch("select_write", pointer(ends_), pointer(x), start(x), pointer(y), start(y));
  }

  Array positions() const {
    const Array result = empty(call_.queue(), {count_}, DType::int64);
    if (count_ != 0) write(result);
    return result;
  }

 private:
  template <class... Arguments>
  void launch(std::string_view name, const Arguments&... arguments) const {
    const Kernel& kernel =
        builtin_kernel(call_.device(), "query/select.cl", name,
                       bits_type(x_.is_null() ? DType::int64 : x_.dtype()),
                       {{"POSITIONS", x_.is_null()}, {"GROUP", group_}, {"SHARE", share_}});
    call_.queue().launch(kernel, {.grid = {ends_.size()}}, pointer(mask_), start(mask_),
                         as_long(mask_.size()), arguments...);
  }

  const Call& call_;
  std::size_t group_;
  std::size_t share_;
  Array x_;
  Array mask_;
  Array ends_;
  std::size_t count_ = 0;
};

Array select_elements(const Call& call, const Array& mask, const Array& x = {}) {
  const Selection selection(call, mask, x);
  const DType dtype = x.is_null() ? DType::int64 : x.dtype();
  const bool direct =
      can_write_densely(call, dtype, std::array<Operand, 2>{mask, x.is_null() ? mask : x});
  return call.run({selection.count()}, dtype, direct, [&](const Array& y) { selection.write(y); });
}

}  // namespace
}  // namespace ops

Array extract(const Array& mask, const Array& x, const Options& options) {
  const ops::Call call("extract", std::array<Operand, 2>{mask, x}, options);
  if (mask.shape() != x.shape()) {
    bad_input("extract: the mask has shape {} but the array has {}; use compress along one axis",
              to_string(mask.shape()), to_string(x.shape()));
  }
  return ops::select_elements(call, mask, x);
}

Array compress(const Array& mask, const Array& x, const Options& options) {
  const ops::Call call("compress", std::array<Operand, 2>{mask, x}, options);
  const Shape from = options.axis && x.rank() != 0 ? x.shape() : Shape{x.size()};
  const std::size_t axis = ops::single_axis("compress", options.axis.value_or(0), from);
  if (mask.rank() != 1) {
    bad_input("compress: the mask has shape {}; give one with one axis", to_string(mask.shape()));
  }
  const std::int64_t length = ops::as_long(std::min(mask.size(), from[axis]));
  if (ops::Selection(call, mask.slice(0, {.start = length})).count() != 0) {
    bad_input("compress: the mask of shape {} is true past the axis's {} elements; cut it to those",
              to_string(mask.shape()), from[axis]);
  }
  const Array within = mask.slice(0, {.stop = length});
  if (x.rank() == 1) return ops::select_elements(call, within, x.slice(0, {.stop = length}));
  const Array positions = ops::Selection(call, within).positions();
  Shape shape = from;
  shape[axis] = positions.size();
  call.check_output(shape, x.dtype());
  return take(x, positions, {.out = options.out, .queue = call.queue(), .axis = options.axis});
}

Array flatnonzero(const Array& x, const Options& options) {
  return ops::select_elements(ops::Call("flatnonzero", std::array<Operand, 1>{x}, options), x);
}

Array nonzero(const Array& x, const Options& options) {
  static const auto* const coordinate =
      new Fused(floor_divide(Expr::input(0), Expr::input(1)) % Expr::input(2), 3, "nonzero");
  const ops::Call call("nonzero", std::array<Operand, 1>{x}, options);
  if (x.rank() == 0) bad_input("nonzero: an array of shape () has no axes; reshape it to (1,)");
  const ops::Selection selection(call, x);
  const bool direct = ops::can_write_densely(call, DType::int64, std::array<Operand, 1>{x});
  return call.run({x.rank(), selection.count()}, DType::int64, direct, [&](const Array& result) {
    if (x.rank() == 1) return selection.write(result);
    const Array positions = selection.positions();
    const Strides strides = ops::contiguous_strides(x.shape());
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
      const Array row = result.slice(0, {ops::as_long(axis), ops::as_long(axis + 1)});
      coordinate->apply({positions, strides[axis], ops::as_long(x.shape()[axis])},
                        {.out = row, .queue = call.queue()});
    }
  });
}

}  // namespace stoker
