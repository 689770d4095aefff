// Chooses the tile of kernels/matmul/tiled.cl.

#include <algorithm>
#include <array>
#include <cstdlib>

#include "backends/pci.hpp"
#include "ops/kernels.hpp"
#include "ops/matmul/problem.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

constexpr std::size_t tile_lanes = 4;

struct Tiling {
  std::size_t size = 0;
  /// An item's blocks of 4 x 4.
  std::size_t down = 0;
  std::size_t across = 0;
  std::size_t depth = 0;

  std::size_t sums() const { return down * across * tile_lanes * tile_lanes; }
  std::size_t items() const { return size * size / sums(); }
  std::size_t count(const MatmulProblem& p) const {
    return p.batch * divide_up(p.m, size) * divide_up(p.n, size);
  }
};

struct RatedTiling : Tiling {
  /// On a full device, where the best has 100. With 0 it is not used.
  ParameterId speed;
};

constexpr auto tilings = std::to_array<RatedTiling>({
    {{128, 4, 2, 8}, "matmul.speed.128_16x8_8"},
    {{128, 4, 2, 16}, "matmul.speed.128_16x8_16"},
    {{128, 2, 2, 8}, "matmul.speed.128_8x8_8"},
    {{128, 2, 2, 16}, "matmul.speed.128_8x8_16"},
    {{64, 2, 2, 8}, "matmul.speed.64_8x8_8"},
    {{64, 2, 1, 16}, "matmul.speed.64_8x4_16"},
    {{64, 1, 1, 16}, "matmul.speed.64_4x4_16"},
    {{32, 1, 1, 16}, "matmul.speed.32_4x4_16"},
});

/// The shape that kernels/matmul/integer_mma.h takes.
constexpr Tiling tensor_core_tiling{64, 1, 2, 32};

bool has_integer_tensor_cores(const MatmulProblem& p) {
  return is_integer(p.sum()) && size_of(p.sum()) == 4 && p.device.backend() == "cuda" &&
         backend::nvidia_capability(p.device.properties()) >= 80;
}

bool fits_device(const Tiling& tiling, const MatmulProblem& p) {
  const DeviceProperties& properties = p.device.properties();
  const std::size_t element = size_of(p.sum());
  // No property gives an item's registers. NVIDIA's have 255, and half may hold sums.
  const std::size_t most_sum_bytes = properties.vendor_id == backend::nvidia_vendor_id ? 512 : 256;
  const std::size_t local_bytes = 4 * tiling.depth * (tiling.size + tile_lanes) * element;
  return tiling.items() <= group_size(p.device) && tiling.sums() * element <= most_sum_bytes &&
         local_bytes <= local_room(p.device);
}

/// The tiling with which the busiest compute unit ends first, or null if none fits the device.
const Tiling* choose_tiling(const MatmulProblem& p) {
  // Tuning measures the other tilings in int32.
  if (std::min(p.m, p.n) > 32 && has_integer_tensor_cores(p) && !TrialValues::are_in_use())
    return &tensor_core_tiling;
  // With fewer items than this, a unit waits on latency and ends no sooner.
  constexpr std::size_t busy_items = 256;
  const std::size_t units = std::max(p.device.properties().compute_units, 1U);
  const auto cost = [&](const RatedTiling& tiling) {
    const std::size_t items = divide_up(tiling.count(p), units) * tiling.items();
    return static_cast<double>(std::max(items, busy_items) * tiling.sums()) /
           static_cast<double>(tuned(p.device, tiling.speed));
  };
  const RatedTiling* best = nullptr;
  for (const RatedTiling& tiling : tilings) {
    if (tuned(p.device, tiling.speed) == 0 || !fits_device(tiling, p)) continue;
    if (best == nullptr || cost(tiling) < cost(*best)) best = &tiling;
  }
  return best;
}

/// For A, or B's transpose.
bool is_read_along_k(const Matrix& matrix) {
  return std::abs(matrix.column_stride) <= std::abs(matrix.row_stride);
}

bool has_whole_vectors(const Matrix& matrix, std::size_t lines, const MatmulProblem& p) {
  const bool along_k = is_read_along_k(matrix);
  const Matrix read = along_k ? matrix : matrix.transposed();
  const auto whole = [](auto elements) {
    return static_cast<std::size_t>(elements) % tile_lanes == 0;
  };
  return read.column_stride == 1 && whole(along_k ? p.k : lines) && whole(read.row_stride) &&
         (p.batch == 1 || whole(read.batch_stride)) && whole(read.first_position());
}

bool is_aligned(const MatmulProblem& p) {
  return has_whole_vectors(p.a, p.m, p) && has_whole_vectors(p.b.transposed(), p.n, p);
}

bool suits_tiled(const MatmulProblem& p) {
  return std::min(p.m, p.n) > 2 && p.m * p.n > 64 && !is_brief_and_deep(p) &&
         choose_tiling(p) != nullptr;
}

void launch_tiled(const MatmulProblem& p) {
  const Tiling& tiling = *choose_tiling(p);
  const Matrix b_lines = p.b.transposed();
  const Kernel& kernel = product_kernel(p, "matmul/tiled.cl", "matmul_tiled",
                                        {{"TILE", tiling.size},
                                         {"DOWN", tiling.down},
                                         {"ACROSS", tiling.across},
                                         {"DEPTH", tiling.depth},
                                         {"ALIGNED", is_aligned(p)},
                                         {"A_ALONG_K", is_read_along_k(p.a)},
                                         {"B_ALONG_K", is_read_along_k(b_lines)}});
  launch_product(p, kernel, tiling.count(p));
}

/// For a plain product in the type of the sums. Each piece of K is added to those before it.
void launch_tiled_in_pieces(const MatmulProblem& p) {
  // Reading and writing C costs little beside this many products.
  constexpr std::size_t piece_length = 4096;
  MatmulProblem piece = p;
  for (std::size_t done = 0; done < p.k; done += piece_length) {
    piece.k = std::min(piece_length, p.k - done);
    piece.a.offset = p.a.offset + static_cast<std::ptrdiff_t>(done) * p.a.column_stride;
    piece.b.offset = p.b.offset + static_cast<std::ptrdiff_t>(done) * p.b.row_stride;
    piece.finish.beta = done == 0 ? 0 : 1;
    if (done != 0) p.queue.barrier();
    launch_tiled(piece);
  }
}

/// The kernel has no registers for a second set of sums, so it adds all of its K in one chain,
/// whose rounding errors grow with its length.
void run_tiled(const MatmulProblem& p) {
  constexpr std::size_t longest_chain = 16384;
  if (p.k <= longest_chain || !is_float(p.a.dtype)) return launch_tiled(p);
  if (p.finish.is_plain() && p.c.dtype == p.sum()) return launch_tiled_in_pieces(p);
  multiply_then_finish(p, launch_tiled_in_pieces);
}

}  // namespace

bool is_shallow_for_tiles(const MatmulProblem& p) {
  return p.k <= 32 && p.a.dtype == DType::float32 && std::min(p.m, p.n) >= 16 && is_aligned(p) &&
         p.c.row_stride % 4 == 0 && suits_tiled(p);
}

constinit const MatmulPath tiled_path{"tiled", suits_tiled, run_tiled};

}  // namespace stoker::ops
