#pragma once

// The unit of work that a back end runs. Commands are plain data, so that the runtime can run one
// now, hold it back or replay it. All checks are made before a back end sees one.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "stoker/dtype.hpp"
#include "stoker/extent.hpp"
#include "stoker/memory.hpp"

namespace stoker::backend {

class Graph;
class Kernel;
class Memory;

/// Each `local` operand starts at a multiple of this, the alignment of OpenCL's widest type.
inline constexpr std::size_t local_alignment = 128;

struct Operand {
  enum class Kind : std::uint8_t {
    memory,   ///< `size` bytes at `offset` in `memory`.
    pointer,  ///< `size` bytes at `pointer`: host memory in a copy, any address in a launch.
    value,    ///< The bytes in `value`.
    local,    ///< `size` bytes of local memory.
  };

  Kind kind = Kind::value;
  Memory* memory = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
  void* pointer = nullptr;
  std::string value{};
};

/// What a launch with timestamps writes.
struct KernelTicks {
  std::uint64_t global_start;
  std::uint64_t global_end;
  std::uint64_t context_start;
  std::uint64_t context_end;
};

/// Operands: the arguments, the memory that the kernel reaches indirectly, and with `timestamps`
/// the memory for its KernelTicks.
struct LaunchKernel {
  Kernel* kernel = nullptr;
  std::size_t argument_count = 0;
  Extent grid{};
  Extent block{};
  Extent cluster{};
  std::size_t shared_bytes = 0;
  bool cooperative = false;
  bool dependent = false;
  bool timestamps = false;

  std::span<const Operand> indirect(std::span<const Operand> operands) const {
    return operands.first(operands.size() - (timestamps ? 1 : 0)).subspan(argument_count);
  }
};

/// Operands: to, from. They have one size, are not empty and do not overlap.
struct Copy {};

/// Operands: the memory, and a value of 1, 2 or 4 bytes that divides its offset and size.
struct Fill {};

/// Operands: the memory.
struct Prefetch {
  Location to = Location::device;
};

/// Orders an unordered graph; a queue has nothing to do for it. Operands: the ranges of memory that
/// it must cover, or none for all.
struct Barrier {};

/// C = A B by the vendor's library, for row-major matrices. Operands: A, B, C, a workspace.
struct Gemm {
  DType dtype = DType::float32;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  /// Elements between the rows of each matrix as stored.
  std::size_t a_stride = 0;
  std::size_t b_stride = 0;
  std::size_t c_stride = 0;
  /// The matrix is stored as its transpose.
  bool a_transposed = false;
  bool b_transposed = false;
  bool allow_tf32 = false;
};

/// No operands.
struct RunGraph {
  std::shared_ptr<Graph> graph;
};

struct Command {
  std::variant<LaunchKernel, Copy, Fill, Prefetch, Barrier, Gemm, RunGraph> action;
  std::vector<Operand> operands{};

  /// A launch with an empty grid, which a graph keeps so that its grid can be changed.
  bool is_empty_launch() const {
    const auto* launch = std::get_if<LaunchKernel>(&action);
    return launch != nullptr && launch->grid.volume() == 0;
  }
};

}  // namespace stoker::backend
