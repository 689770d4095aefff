#include "runtime/memory/position.hpp"
#include "stoker/triton.hpp"
#include "support/error.hpp"
#include "triton/values.hpp"

namespace stoker::triton {

Argument descriptor(const Array& array, const DescriptorOptions& options) {
  constexpr std::size_t alignment = 16;
  if (array.is_null()) bad_input("descriptor: the Array is null; assign one to it first");
  const auto refuse = [&](std::string_view need) {
    bad_input("descriptor: an array of {} with shape {} and strides {} {}", name_of(array.dtype()),
              to_string(array.shape()), to_string(array.strides()), need);
  };
  const std::size_t rank = array.rank();
  if (rank == 0 || rank > formats::max_descriptor_rank) refuse("needs one to five axes");
  if (options.nan_padding && !is_float(array.dtype())) refuse("has no NaN to pad with");
  if (options.round_to_tf32 && array.dtype() != DType::float32) refuse("cannot round to TF32");
  if (array.strides()[rank - 1] != 1) refuse("needs a contiguous last axis; pass its copy()");

  Description description{
      .rank = rank, .nan_padding = options.nan_padding, .round_to_tf32 = options.round_to_tf32};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t size = array.shape()[axis];
    const std::ptrdiff_t stride = array.strides()[axis];
    if (size == 0 || size > INT32_MAX) refuse("needs sizes from 1 to 2^31 - 1");
    if (axis + 1 < rank &&
        (stride < 0 ||
         static_cast<std::size_t>(stride) * size_of(array.dtype()) % alignment != 0)) {
      refuse("needs strides that are multiples of 16 bytes, and not negative; pad its rows");
    }
    description.shape[axis] = static_cast<std::int64_t>(size);
    description.strides[axis] = stride;
  }
  if (runtime::position_of(array.buffer()) % alignment != 0) {
    refuse("must start at a multiple of 16 bytes; pass its copy()");
  }
  return Argument::described(array.buffer(), array.dtype(),
                             std::as_bytes(std::span{&description, 1}));
}

}  // namespace stoker::triton
