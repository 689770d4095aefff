#pragma once

// Building the files in kernels/, and passing memory to them.

#include <cstdint>
#include <map>
#include <span>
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

/// Its name is a literal.
using Macro = std::pair<std::string_view, std::size_t>;
using TextMacros = std::map<std::string, std::string>;

TextMacros with_macros(TextMacros text, std::span<const Macro> numbers);

/// Builds a file in kernels/, which may include the others by their paths there, and `program`
/// as "program.h".
Module build_builtin(const Device& device, const std::string& file, TextMacros macros,
                     const std::string& program = {});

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

/// At least this many work items, in groups that suit the device.
Launch items_launch(const Device& device, const Kernel& kernel, std::size_t items);

/// The local memory that a kernel may declare. CUDA has more, but only if a launch asks for it.
std::size_t local_room(const Device& device);
/// What a CPU's kernel may fill and still keep in the cache: half of its local memory, which PoCL
/// gives as the size of a core's L2.
std::size_t cpu_local_room(const Device& device);

/// In bytes, on a CPU.
inline constexpr std::size_t cache_line = 64;

/// What a kernel gets for a buffer. A plain `cl_mem` cannot start at any byte, so there it is the
/// whole allocation, and the kernel adds start_index().
inline Buffer pointer_to(const Buffer& buffer) {
  return buffer.address() != nullptr ? buffer : buffer.whole();
}
std::int64_t start_index(const Buffer& buffer, DType type);

/// The index of an array's first element from its pointer_to().
inline std::int64_t first_index(const Array& x) {
  return start_index(x.buffer(), x.dtype()) + static_cast<std::int64_t>(x.offset());
}

using runtime::position_of;

/// A number with the alignment, in elements, of an array's first element.
inline std::size_t first_position(const Array& x) {
  return position_of(x.buffer()) / size_of(x.dtype()) + x.offset();
}

/// The same memory as a view of bits_type(), for which one kernel serves all types of a size.
Array as_bits(const Array& x);

}  // namespace ops
}  // namespace stoker
