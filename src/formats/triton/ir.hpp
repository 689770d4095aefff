#pragma once

// The signature in Triton's MLIR, which is the only place where a cache records one.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/tensor_map.hpp"
#include "stoker/triton_variant.hpp"

namespace stoker::formats {

inline constexpr std::size_t max_descriptor_rank = 5;

/// What a kernel takes for granted about one size or stride of a descriptor.
struct DescriptorAssumption {
  bool of_stride = false;
  std::size_t axis = 0;
  bool is_multiple = false;  ///< Of `value`; otherwise it equals `value`.
  std::int64_t value = 0;
};

struct TritonDescriptor {
  std::size_t rank = 0;
  std::vector<DescriptorAssumption> assumptions{};
  std::optional<bool> nan_padding{};  ///< Given where it is compiled in.
  /// With this, all but the array's part of a tensor map. Without, the kernel takes a pointer.
  std::optional<TensorLayout> map{};
  /// After the pointer come the sizes, the strides and this many flags: NaN padding, then TF32.
  std::size_t flags = 0;
};

struct TritonIr {
  /// A descriptor is one parameter, with the sizes and strides that follow it.
  std::vector<triton::Parameter> parameters;
  std::vector<TritonDescriptor> descriptors;
  std::vector<std::size_t> ranges;
  /// The same for texts that differ only in source locations and in what is a multiple of 16.
  std::string fingerprint;
};

/// Refuses a type or an assumption that it does not know. `name` is for messages.
TritonIr read_triton_ir(std::string_view text, std::string_view name);

}  // namespace stoker::formats
