#pragma once

// The forms of the kernels in kernels/elementwise/, and which suits a layout.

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

/// Which elements a work item's vector holds; gathered.cl describes them.
enum class Lanes : char { in_rows, interleaved, across_rows };

/// All that a kernel assumes of its arrays. Strings keep a few values without allocating.
struct Variant {
  bool on_cpu = false;
  bool flat = false;  ///< As Layout::is_flat.
  Lanes lanes = Lanes::in_rows;
  bool gathered = false;  ///< It is gathered.cl.
  bool narrow = false;    ///< As Layout::is_narrow, for gathered.cl.
  /// A row's last vector starts early enough to be whole, and so computes some elements again.
  bool steps_back = false;
  std::size_t tiled = 0;  ///< As TILED in gathered.cl.
  std::size_t rank = 1;
  std::size_t width = 1;
  std::size_t share = 1;  ///< Elements for each work item, a multiple of the width.
  std::size_t group = 1;  ///< Work items, unless the kernel allows fewer.
  /// An Access for each output and then each input.
  std::string accesses{};
  /// A DType for each output.
  std::string outputs{};

  bool operator==(const Variant&) const = default;

  const char* file() const;
  std::map<std::string, std::string> macros() const;
};

/// The widest access of a GPU's work item, and the most lanes that OpenCL C has.
inline constexpr std::size_t gpu_access_bytes = 16;
/// Work on no more than this never streams its stores.
inline constexpr std::size_t always_cached_bytes = std::size_t{8} << 20;

/// Whether an output would leave the cache before anything could read it there.
bool outgrows_cache(const Layout& layout, std::size_t output, const Device& device);

/// How many groups of `group` work items a kernel needs.
std::size_t group_count(const Layout& layout, const Variant& variant, std::size_t group);

/// The first `outputs` of the layout's arrays are written. `widest` is the Program's.
Variant choose_variant(const Layout& layout, std::size_t outputs, DType widest,
                       const Device& device);

}  // namespace stoker::ops
