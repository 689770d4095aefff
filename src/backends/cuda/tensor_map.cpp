#include "backends/cuda/tensor_map.hpp"

#include <bit>

#include "support/numbers.hpp"

namespace stoker::cuda {
namespace {

// The type matters to NaN fill, and to stores that add or compare.
CUtensorMapDataType tensor_map_type(const TensorLayout& layout) {
  if (layout.round_to_tf32) return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  switch (layout.dtype) {
    case DType::int16:
    case DType::uint16: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case DType::int32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
    case DType::uint32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case DType::int64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
    case DType::uint64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    case DType::float16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case DType::bfloat16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    case DType::float32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    case DType::float64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
    default: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  }
}

// Drivers up to 13.1 set a bit that is wrong for a tensor under 128 KiB. CUTLASS and Triton clear
// it.
void correct_small_tensor(CUtensorMap& map, const TensorLayout& layout) {
  int driver = 0;
  check(api().cuDriverGetVersion(&driver), "make_tensor_map");
  std::size_t span = layout.shape[0] * size_of(layout.dtype);
  for (std::size_t axis = 1; axis < layout.shape.size(); ++axis) {
    span += (layout.shape[axis] - 1) * layout.strides[axis - 1];
  }
  if (driver <= 13010 && span < 128 * kib) map.opaque[1] &= ~(std::uint64_t{1} << 21);
}

CUtensorMapSwizzle tensor_map_swizzle(std::size_t bytes) {
  switch (bytes) {
    case 0: return CU_TENSOR_MAP_SWIZZLE_NONE;
    case 32: return CU_TENSOR_MAP_SWIZZLE_32B;
    case 64: return CU_TENSOR_MAP_SWIZZLE_64B;
    case 128: return CU_TENSOR_MAP_SWIZZLE_128B;
    default: bad_input("make_tensor_map: a swizzle of {} bytes; use 0, 32, 64 or 128", bytes);
  }
}

}  // namespace

TensorMap encode_tensor_map(const Context& context, void* address, const TensorLayout& layout) {
  const CurrentContext current(context);
  const std::vector<cuuint32_t> every_element(layout.shape.size(), 1);
  const cuuint64_t no_strides = 0;  // The driver wants a pointer even for one axis.
  CUtensorMap map{};
  check(api().cuTensorMapEncodeTiled(
            &map, tensor_map_type(layout), static_cast<cuuint32_t>(layout.shape.size()), address,
            layout.shape.data(), layout.strides.empty() ? &no_strides : layout.strides.data(),
            layout.box.data(), every_element.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
            tensor_map_swizzle(layout.swizzle_bytes), CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
            layout.nan_fill ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                            : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "make_tensor_map");
  correct_small_tensor(map, layout);
  return std::bit_cast<TensorMap>(map);
}

}  // namespace stoker::cuda
