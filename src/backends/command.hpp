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

  // These keep the room that `value` has.
  void set_memory(Memory& new_memory, std::size_t new_offset, std::size_t new_size) {
    reset(Kind::memory);
    memory = &new_memory;
    offset = new_offset;
    size = new_size;
  }
  void set_pointer(const void* address) {
    reset(Kind::pointer);
    pointer = const_cast<void*>(address);
  }
  void set_value(std::span<const std::byte> bytes) {
    reset(Kind::value);
    value.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  void reset(Kind new_kind) {
    kind = new_kind;
    memory = nullptr;
    offset = size = 0;
    pointer = nullptr;
    value.clear();
  }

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

/// C = alpha A B + beta C by the vendor's library, `batch` times, for row-major matrices of floats.
/// Operands: A, B, C, a workspace. Sums are float32 or wider, and C is not read if beta is 0.
struct Gemm {
  /// In elements.
  struct Matrix {
    std::size_t offset = 0;
    std::size_t stride = 0;  ///< Between its rows as stored.
    std::ptrdiff_t batch_stride = 0;
    bool transposed = false;  ///< An operand is stored as its transpose.
  };

  DType operand_type = DType::float32;
  /// The operands' type, or float32 for 16-bit ones.
  DType result_type = DType::float32;
  std::size_t batch = 1;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  Matrix a{};
  Matrix b{};
  Matrix c{};
  double alpha = 1;
  double beta = 0;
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
