#include <utility>

#include "ops/layout.hpp"
#include "ops/query/dense.hpp"
#include "ops/shapes.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace ops {
namespace {

/// Gathers small copies into launches of kernels/query/concatenate.cl.
class PartCopier {
 public:
  PartCopier(const Call& call, const Array& result) : call_(call), result_(result) {}

  /// Queues the copy now, or by finish().
  void copy(const Array& to, const Array& from) {
    if (from.size() == 0) return;
    // In a larger copy, moving whole vectors gains more than a launch costs.
    if (!is_cpu(call_.device()) && from.dtype() == to.dtype() &&
        from.size() <= mib * std::min<std::size_t>(size_of(to.dtype()), 4)) {
      Layout layout = Layout::elementwise({&to, &from}, to.shape());
      if (layout.is_narrow() && layout.rank() <= rank_) {
        layout.pad_to(rank_);
        const Argument words = layout.places_argument();
        layouts_.insert(layouts_.end(), words.bytes().begin(), words.bytes().end());
        arguments_.insert(arguments_.end(), {pointer(to), pointer(from)});
        largest_ = std::max(largest_, from.size());
        if (++count_ == parts_) finish();
        return;
      }
    }
    stoker::copy(from, {.out = to, .queue = call_.queue()});
  }

  void finish() {
    if (count_ == 0) return;
    constexpr std::size_t turns = 4;
    const Kernel& kernel = builtin_kernel(call_.device(), "query/concatenate.cl", "concatenate",
                                          bits_type(result_.dtype()),
                                          {{"RANK", rank_}, {"PARTS", parts_}, {"TURNS", turns}});
    layouts_.resize(layouts_.size() / count_ * parts_);
    arguments_[0] = Argument::from_bytes(layouts_);
    arguments_.resize(1 + 2 * most_parts, nullptr);
    Launch launch = items_launch(call_.device(), kernel, divide_up(largest_, turns));
    launch.grid = {launch.grid[0], count_};
    call_.queue().launch(kernel, launch, arguments_);
    layouts_.clear();
    arguments_.resize(1, nullptr);
    count_ = largest_ = 0;
  }

 private:
  static constexpr std::size_t most_parts = 8;

  const Call& call_;
  const Array& result_;
  // Their layouts fit in the 1024 bytes of parameters that every device has.
  std::size_t rank_ = result_.rank() <= 3 ? 3 : 4;
  std::size_t parts_ = rank_ == 3 ? most_parts : most_parts - 1;
  std::vector<std::byte> layouts_;
  std::vector<Argument> arguments_{nullptr};
  std::size_t count_ = 0;
  std::size_t largest_ = 0;
};

}  // namespace
}  // namespace ops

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

  const auto write = [&](const Array& result) {
    ops::PartCopier copier(call, result);
    std::ptrdiff_t end = 0;
    for (const Array& array : arrays) {
      const std::ptrdiff_t begin = std::exchange(end, end + ops::as_long(array.shape()[axis]));
      copier.copy(result.slice(static_cast<int>(axis), {begin, end}), array);
    }
    copier.finish();
  };
  return call.run_like(operands, 1, shape, dtype, can_write_densely(call, dtype, operands), write);
}

}  // namespace stoker
