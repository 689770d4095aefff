#pragma once

// The forms of kernels/elementwise.cl, and which suits a layout.

#include <map>
#include <string>

#include "ops/layout.hpp"

namespace stoker::ops {

/// How a kernel reaches an array along a row. It mirrors the enum in kernels/access.h.
enum class Access : char {
  aligned,   ///< Vectors, each on its own alignment.
  dense,     ///< Vectors that start at any element.
  repeated,  ///< One element for the whole row.
  strided,   ///< Lane by lane.
  streamed,  ///< Aligned stores that go past the cache.
};

/// All that a kernel assumes of its arrays. Strings keep a few values without allocating.
struct Variant {
  bool flat = false;  ///< As Layout::is_flat.
  std::size_t rank = 1;
  std::size_t width = 1;
  std::size_t share = 1;  ///< Elements for each work item, a multiple of the width.
  /// An Access for each output and then each input.
  std::string accesses{};
  /// A DType for each output.
  std::string outputs{};

  bool operator==(const Variant&) const = default;

  std::map<std::string, std::string> macros() const;
};

/// The widest access of a GPU's work item, and the most lanes that OpenCL C has.
inline constexpr std::size_t gpu_access_bytes = 16;
/// Work on no more than this never streams its stores.
inline constexpr std::size_t always_cached_bytes = std::size_t{8} << 20;

/// The first `outputs` of the layout's arrays are written. `widest` is the Program's.
Variant choose_variant(const Layout& layout, std::size_t outputs, DType widest,
                       const Device& device);

}  // namespace stoker::ops
