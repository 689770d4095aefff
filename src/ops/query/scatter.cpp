// scatter_add and put.

#include <bit>

#include "ops/query/dense.hpp"
#include "ops/query/indices.hpp"
#include "ops/query/put.hpp"
#include "ops/query/sorter.hpp"
#include "ops/reduce/sum_types.hpp"
#include "ops/shapes.hpp"
#include "stoker/making.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

std::string put_fault(const runtime::FaultValues& values) {
  return index_message("assign", values);
}
std::string scatter_fault(const runtime::FaultValues& values) {
  return index_message("scatter_add", values);
}

enum class Combining { add, replace };

/// Writes a contiguous target. The indices are contiguous, and the values too or else just one.
class Scatterer {
 public:
  Scatterer(const Call& call, const Array& target, std::size_t axis, const Array& indices,
            const Array& values)
      : call_(call),
        queue_(call.queue()),
        target_(target),
        indices_(indices),
        values_(values),
        bounds_{target.shape()[axis], axis} {
    const AroundAxis around(target.shape(), axis);
    scatter_ = {around.outer,  indices.size(), around.inner,  1,
                start(target), start(indices), start(values), values.size() == 1 ? 0 : 1};
  }

  void run(Combining how, const Buffer& faults) {
    const bool cpu = is_cpu(call_.device());
    if (!cpu && scatter_.count > run_length) return run_sorted(how, faults);
    scatter_.share = cpu ? 256 : 1;
    launch(how == Combining::add ? "scatter_in_order" : "put_in_order",
           scatter_.outer * divide_up(scatter_.inner, scatter_.share), pointer(target_),
           pointer(indices_), pointer(values_), faults);
  }

 private:
  /// The most indices that a GPU's work item goes through.
  static constexpr std::size_t run_length = 32;

  /// It mirrors Scatter in kernels/query/scatter_add.cl.
  struct Scatter {
    std::size_t outer, count, inner, share;
    std::int64_t target_start, indices_start, values_start, values_step;
  };

  DType key_type() const { return bounds_.size < UINT32_MAX ? DType::uint32 : DType::uint64; }

  template <class... Arguments>
  void launch(std::string_view name, std::size_t items, const Arguments&... arguments) const {
    const DType dtype = target_.dtype();
    const Kernel& kernel = builtin_kernel(call_.device(), "query/scatter_add.cl", name, dtype,
                                          {{"INPUT", type_code(values_.dtype())},
                                           {"OUTPUT", type_code(dtype)},
                                           {"TERM", type_code(term_type(dtype))},
                                           {"KEY", type_code(key_type())},
                                           {"INDEX", type_code(indices_.dtype())}});
    queue_.launch(kernel, items_launch(call_.device(), kernel, items), scatter_, bounds_,
                  arguments...);
    queue_.barrier();
  }

  void run_sorted(Combining how, const Buffer& faults) {
    const Array unsorted = empty(queue_, {scatter_.count}, key_type());
    const Array order = empty(queue_, {scatter_.count}, DType::int64);
    Array keys = empty(queue_, {scatter_.count}, key_type());
    launch("scatter_keys", scatter_.count, pointer(indices_), pointer(unsorted), faults);
    stable_sort(queue_, unsorted, keys, order, divide_up(std::bit_width(bounds_.size), 8));
    if (how == Combining::replace) {
      return launch("put_sorted", scatter_.outer * scatter_.count * scatter_.inner,
                    pointer(target_), pointer(keys), pointer(values_), pointer(order));
    }

    scatter_.share = run_length;
    Array sums;
    do {
      const std::size_t pieces = divide_up(scatter_.count, run_length);
      const Array next_keys = empty(queue_, {pieces}, key_type());
      const Array next_sums =
          empty(queue_, {scatter_.outer, pieces, scatter_.inner}, term_type(target_.dtype()));
      launch("scatter_sorted", next_sums.size(), pointer(target_), pointer(keys), pointer(values_),
             pointer(order), pointer(sums.is_null() ? order : sums), int{sums.is_null()},
             pointer(next_keys), pointer(next_sums));
      keys = next_keys;
      sums = next_sums;
      scatter_.count = pieces;
    } while (scatter_.count > 1);
  }

  const Call& call_;
  const Queue& queue_;
  const Array& target_;
  const Array& indices_;
  const Array& values_;
  Bounds bounds_;
  Scatter scatter_{};
};

void check_addends(const Operand& values, const Shape& shape, DType dtype) {
  const Array* const array = values.array();
  const DType type = array ? array->dtype() : promote_weak(dtype, default_type(values.scalar()));
  if (!is_same_kind_cast(type, dtype)) {
    bad_input("scatter_add: {} values cannot be added to {}; convert one with astype",
              name_of(type), name_of(dtype));
  }
  if (array != nullptr && broadcast(array->shape(), shape) != shape) {
    bad_input("scatter_add: the indices pick the shape {}, which values of {} do not broadcast to",
              to_string(shape), to_string(array->shape()));
  }
}

Array dense_addends(const Queue& queue, const Operand& values, const Shape& shape, DType dtype) {
  const Array* const array = values.array();
  if (array != nullptr)
    return dense(queue, array->size() == 1 ? *array : array->broadcast_to(shape));
  return full(queue.device(), {}, values.scalar(), dtype, {.queue = queue});
}

Array scatter(Combining how, const Array& x, const Array& indices, const Operand& values,
              const Options& options) {
  const std::string_view name = how == Combining::add ? "scatter_add" : "assign";
  const runtime::DescribeFault describe = how == Combining::add ? scatter_fault : put_fault;
  const Call call(name, std::array<Operand, 3>{x, indices, values}, options, "axis");
  const std::size_t axis = single_axis(name, options.axis.value_or(0), x.shape());
  const Shape shape = indexed_shape(name, x.shape(), axis, indices);
  check_addends(values, shape, x.dtype());
  check_device_has(name, x.dtype(), call.device());
  if (values.array()) check_device_has(name, values.array()->dtype(), call.device());

  const bool direct = can_write_densely(call, x.dtype(), std::array<Operand, 2>{indices, values});
  Array result = call.run(x.shape(), x.dtype(), direct, [&](const Array& y) {
    const Queue& queue = call.queue();
    const Array addends = dense_addends(queue, values, shape, x.dtype());
    if (!is_same_view(y, x)) copy(x, {.out = y, .queue = queue});
    queue.barrier();
    if (indices.size() == 0) return;
    const Array dense_indices = dense(queue, indices);
    runtime::launch_with_fault_record(
        queue, (call.out().is_null() ? y : call.out()).buffer(), describe,
        [&](const Buffer& faults) {
          Scatterer(call, y, axis, dense_indices, addends).run(how, faults);
        });
  });
  if (result.size() == 0) {
    check_indices(call, x.shape(), indices, axis, result, describe);
  }
  return result;
}

}  // namespace

Shape picked_shape(const Array& x, const Array& indices, std::size_t axis) {
  return indexed_shape("assign", x.shape(), axis, indices);
}

void put(const Array& x, const Array& indices, const Array& values, std::size_t axis) {
  const Array target = as_bits(x);
  scatter(Combining::replace, target, indices, as_bits(values),
          {.out = target, .axis = static_cast<int>(axis)});
}

}  // namespace stoker::ops

namespace stoker {

Array scatter_add(const Array& x, const Array& indices, const Operand& values,
                  const Options& options) {
  return ops::scatter(ops::Combining::add, x, indices, values, options);
}

}  // namespace stoker
