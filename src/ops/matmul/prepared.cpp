#include <array>

#include "ops/call.hpp"
#include "ops/matmul/paths.hpp"
#include "ops/types.hpp"
#include "stoker/linalg.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"

namespace stoker {

Prepared::Prepared(const Array& matrix, Side side, const Options& options) {
  const ops::Call call("Prepared", std::array<Operand, 1>{matrix}, options);
  if (matrix.rank() != 2) {
    bad_input("Prepared: the shape {} is not a matrix; give an array with two axes",
              to_string(matrix.shape()));
  }
  if (!options.out.is_null()) bad_input("Prepared: it has its own memory; leave the output out");
  ops::check_device_has("Prepared", matrix.dtype(), call.device());
  ops::PreparedMatrix state{
      copy(matrix, {.queue = call.queue(), .wait_for = options.wait_for}), side, {}};
  call.queue().barrier();
  if (matrix.size() != 0) state.form = ops::prepare_form(call.queue(), state.matrix, side);
  state_ = std::make_shared<const ops::PreparedMatrix>(std::move(state));
}

const Shape& Prepared::shape() const { return state_->matrix.shape(); }
DType Prepared::dtype() const { return state_->matrix.dtype(); }
Side Prepared::side() const { return state_->side; }

Factor::Factor(const Prepared& prepared)
    : array_(&prepared.state_->matrix), prepared_(prepared.state_.get()) {}

}  // namespace stoker
