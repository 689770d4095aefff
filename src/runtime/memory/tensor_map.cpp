#include "stoker/tensor_map.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {

TensorMap make_tensor_map(const Buffer& buffer, const TensorLayout& layout) {
  const std::size_t rank = layout.shape.size();
  if (rank == 0 || layout.box.size() != rank || layout.strides.size() != rank - 1) {
    bad_input(
        "make_tensor_map: a shape of {} axes needs as many box sizes and one stride fewer, "
        "not {} and {}",
        rank, layout.box.size(), layout.strides.size());
  }
  if (layout.nan_fill && !is_float(layout.dtype)) {
    bad_input("make_tensor_map: {} has no NaN to fill with", name_of(layout.dtype));
  }
  if (layout.round_to_tf32 && layout.dtype != DType::float32) {
    bad_input("make_tensor_map: only float32 rounds to TF32, not {}", name_of(layout.dtype));
  }
  std::size_t end = size_of(layout.dtype);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t stride = axis == 0 ? size_of(layout.dtype) : layout.strides[axis - 1];
    const std::size_t reach = Extent{layout.shape[axis] - 1, stride}.volume();
    if (!fits_within(end, reach, buffer.size())) {
      bad_input("make_tensor_map: axis {}, of size {}, is empty or leaves the buffer of {} bytes",
                axis, layout.shape[axis], buffer.size());
    }
    end += reach;
  }
  const Device device = buffer.device();
  const auto map = runtime::Access::state(device).backend().tensor_map(buffer.address(), layout);
  if (!map) fail(ErrorCode::unsupported, "make_tensor_map: {} has no tensor maps", device.id());
  return *map;
}

}  // namespace stoker
