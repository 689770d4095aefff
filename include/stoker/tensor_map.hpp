#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stoker/buffer.hpp"
#include "stoker/dtype.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// A tiled view of a buffer for NVIDIA's tensor memory accelerator. Axes are listed innermost
/// first.
struct TensorLayout {
  DType dtype = DType::float32;
  std::vector<std::uint64_t> shape{};
  /// Bytes between neighbours on each axis but the innermost; multiples of 16.
  std::vector<std::uint64_t> strides{};
  /// The shape of one tile.
  std::vector<std::uint32_t> box{};
  /// 0, 32, 64 or 128.
  std::size_t swizzle_bytes = 0;
  /// Floats outside `shape` read as NaN. Otherwise all elements there read as zero.
  bool nan_fill = false;
  /// float32 elements are rounded to TF32 as they are read.
  bool round_to_tf32 = false;
};

/// A `CUtensorMap`, which a kernel takes by value. Like a pointer, it holds the buffer's address:
/// the buffer must live until the launch, which orders it and keeps it alive.
struct alignas(64) TensorMap {
  std::array<std::byte, 128> bytes;
};

/// Needs DeviceProperties::tensor_maps.
TensorMap make_tensor_map(const Buffer& buffer, const TensorLayout& layout);

}  // namespace stoker

#pragma GCC visibility pop
