// From one call of matmul to the problems that the paths take.

#include <array>

#include "ops/call.hpp"
#include "ops/matmul/paths.hpp"
#include "ops/matmul/product_shape.hpp"
#include "ops/matmul/product_types.hpp"
#include "ops/shapes.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"

namespace stoker {
namespace ops {

/// One call of matmul, checked.
class Matmul {
 public:
  Matmul(const Factor& a, const Factor& b, const Options& options)
      : a_(*a.array_),
        b_(*b.array_),
        options_(options),
        call_("matmul", std::array<Operand, 3>{a_, b_, options.bias.is_null() ? a_ : options.bias},
              options),
        shape_(a_.shape(), b_.shape()),
        types_(a_.dtype(), b_.dtype(), options, call_.device()),
        base_{
            .queue = call_.queue(),
            .device = call_.device(),
            .precision = options.precision,
            .finish = {options.alpha, options.beta, options.activation, types_.finishes_in_float64},
            .prepared_a = form_of(a.prepared_, Side::left),
            .prepared_b = form_of(b.prepared_, Side::right)} {
    call_.check_output(shape_.result(), types_.result);
    if (!options.bias.is_null() &&
        broadcast(options.bias.shape(), shape_.result()) != shape_.result()) {
      bad_input("matmul: a bias of shape {} does not broadcast to the result's {}",
                to_string(options.bias.shape()), to_string(shape_.result()));
    }
  }

  Array run() const {
    const bool direct = is_direct();
    return call_.run(shape_.result(), types_.result, direct, [&](const Array& c) {
      if (!direct && base_.finish.accumulates()) copy_first(call_.out(), c);
      if (multiplies_nothing()) return finish_zeros(c);
      shape_.for_each_problem(base_, placed(promoted(a_)), placed(promoted(b_)), placed(c), bias(),
                              dispatch);
    });
  }

  std::string_view path() const {
    std::string_view name = "none";
    if (multiplies_nothing() || checked_size("matmul", shape_.result(), types_.result) == 0)
      return name;
    const auto planned = [&](const Array& x) {
      return x.dtype() == types_.operand ? placed(x) : unallocated(x.shape(), types_.operand);
    };
    const auto c = is_direct() ? placed(call_.out()) : unallocated(shape_.result(), types_.result);
    shape_.for_each_problem(
        base_, planned(a_), planned(b_), c, bias(),
        [&](const MatmulProblem& problem) { name = choose_path(problem).name; });
    return name;
  }

 private:
  using Placed = ProductShape::Placed;

  static Placed placed(const Array& x) { return {x.buffer(), x.dtype(), x.offset(), x.strides()}; }
  static Placed unallocated(const Shape& shape, DType dtype) {
    return {{}, dtype, 0, contiguous_strides(shape)};
  }

  Buffer form_of(const PreparedMatrix* prepared, Side side) const {
    if (prepared == nullptr) return {};
    if (prepared->side != side) {
      bad_input("matmul: the {} operand was prepared for the {}; prepare it for this side",
                side == Side::left ? "left" : "right", side == Side::left ? "right" : "left");
    }
    return prepared->matrix.dtype() == types_.operand ? prepared->form : Buffer{};
  }

  Placed bias() const {
    if (!options_.bias.is_null()) return placed(options_.bias.broadcast_to(shape_.result()));
    return {.buffer = {}, .strides = broadcast_strides({}, {}, shape_.result().size())};
  }

  bool multiplies_nothing() const { return shape_.k() == 0 || to_double(options_.alpha) == 0; }

  bool is_direct() const {
    const Array& out = call_.out();
    const auto overlaps = [&](const Array& x) {
      return !x.is_null() && out.buffer().overlaps(x.buffer());
    };
    return !out.is_null() && out.dtype() == types_.result && shape_.can_write(out.strides()) &&
           !overlaps(a_) && !overlaps(b_) && !overlaps(options_.bias);
  }

  Array copy_first(const Array& from, const Array& to) const {
    astype(from, to.dtype(), {.out = to, .queue = call_.queue()});
    call_.queue().barrier();
    return to;
  }

  Array promoted(const Array& x) const {
    if (x.dtype() == types_.operand) return x;
    return copy_first(x, empty(call_.queue(), x.shape(), types_.operand));
  }

  /// The epilogue of sums that are all 0, of which one stands for all.
  void finish_zeros(const Array& c) const {
    const Array zero = empty(call_.queue(), {}, product_sum(types_.operand));
    call_.queue().zero(zero.buffer());
    call_.queue().barrier();
    const auto repeated = [&](const Array& x) { return placed(zero.broadcast_to(x.shape())); };
    shape_.for_each_problem(
        base_, repeated(a_), repeated(b_), placed(c), bias(),
        [&](const MatmulProblem& problem) { finish_sums(problem, {zero.buffer(), zero.dtype()}); });
  }

  const Array& a_;
  const Array& b_;
  const Options& options_;
  Call call_;
  ProductShape shape_;
  ProductTypes types_;
  MatmulProblem base_;
};

}  // namespace ops

Array matmul(const Factor& a, const Factor& b, const Options& options) {
  return ops::Matmul(a, b, options).run();
}

std::string_view matmul_path(const Factor& a, const Factor& b, const Options& options) {
  return ops::Matmul(a, b, options).path();
}

}  // namespace stoker
