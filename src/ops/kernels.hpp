#pragma once

// Building the files in kernels/, and passing memory to them.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/parameters.hpp"
#include "runtime/memory/position.hpp"
#include "stoker/array.hpp"

namespace stoker {

/// The text of every file in kernels/, by its path there.
const std::map<std::string, std::string>& kernel_files();

namespace ops {

/// Builds a file in kernels/, which may include the others by their paths there, and `program`
/// as "program.h".
Module build_builtin(const Device& device, const std::string& file,
                     std::map<std::string, std::string> macros, const std::string& program = {});

/// Its name is a literal.
using Macro = std::pair<std::string_view, std::size_t>;

/// Of the values alone, since one kernel always has the same names.
inline std::size_t hash_of_macros(const std::vector<Macro>& macros) {
  std::size_t hash = 0;
  for (const Macro& macro : macros) hash = hash * 31 + macro.second;
  return hash;
}

/// The number by which kernels/dtype.h knows a type.
constexpr std::size_t type_code(DType type) { return static_cast<std::size_t>(type); }

/// A kernel that is built once for each device, type and set of macros, and lasts as long as the
/// process. It gets the type as REAL, for real.h, and as DTYPE, for dtype.h. `file` and `name` are
/// literals.
const Kernel& builtin_kernel(const Device& device, std::string_view file, std::string_view name,
                             DType real, const std::vector<Macro>& macros);

/// OpenCL C's name for the type in memory, where bool and 16-bit floats are unsigned integers.
std::string_view kernel_type(DType type);

inline bool is_cpu(const Device& device) { return device.properties().type == DeviceType::cpu; }

/// The elements that a work item handles at once: a register on a CPU, the widest load on a GPU.
std::size_t vector_width(const Device& device, DType type);

/// The size of a group whose items are independent: 1 on a CPU, and elsewhere a power of two.
std::size_t group_size(const Device& device, std::size_t wanted = 256);

/// What a kernel gets for a buffer. A plain `cl_mem` cannot start at any byte, so there it is the
/// whole allocation, and the kernel adds start_index().
inline Buffer pointer_to(const Buffer& buffer) {
  return buffer.address() != nullptr ? buffer : buffer.whole();
}
std::int64_t start_index(const Buffer& buffer, DType type);

using runtime::position_of;

}  // namespace ops
}  // namespace stoker
