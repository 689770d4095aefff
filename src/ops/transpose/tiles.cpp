// Sizes the tiles of kernels/transpose/.

#include "ops/transpose/tiles.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "ops/types.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// The axis along which the source is stored. One that it only repeats along does not count.
std::size_t source_axis(const Layout& layout) {
  std::size_t best = layout.rank() - 1;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    const std::ptrdiff_t stride = std::abs(layout.stride(1, axis));
    if (stride != 0 && stride < std::abs(layout.stride(1, best))) best = axis;
  }
  return best;
}

}  // namespace

TransposingCopy::TransposingCopy(const Array& to, const Array& from)
    : to_(to),
      from_(from),
      layout_(Layout::elementwise({&to, &from}, to.shape())),
      y_axis_(source_axis(layout_)),
      in_place_(to.buffer().overlaps(from.buffer())) {}

bool TransposingCopy::swaps_pairs() const {
  const auto partner = [&](std::size_t axis) {
    return axis == x_axis() ? y_axis_ : axis == y_axis_ ? x_axis() : axis;
  };
  for (std::size_t axis = 0; axis < layout_.rank(); ++axis) {
    if (layout_.stride(0, axis) != layout_.stride(1, partner(axis))) return false;
  }
  return layout_.length() == layout_.shape()[y_axis_] &&
         first_position(to_) == first_position(from_);
}

std::optional<TransposingCopy> TransposingCopy::plan(const Array& to, const Array& from) {
  // A smaller matrix leaves most of a tile empty, and stays in the cache however it is read.
  constexpr std::size_t least_elements = 1024;
  if (to.shape() != from.shape() || to.size() < least_elements) return std::nullopt;
  TransposingCopy copy(to, from);
  if (copy.y_axis_ == copy.x_axis() || (copy.in_place_ && !copy.swaps_pairs()) ||
      copy.layout_.length() * copy.layout_.shape()[copy.y_axis_] < least_elements) {
    return std::nullopt;
  }
  return copy;
}

TransposingCopy::Tile TransposingCopy::gpu_tile(const Device& device, std::size_t group) const {
  const std::size_t element = size_of(to_.dtype());
  // In place an item holds two tiles. Either way it has enough loads in flight to fill the bus.
  const std::size_t most_turns = tuned(device, "transpose.turns");
  // CUDA has more local memory, but a kernel can declare only 48 KiB, less what the compiler takes.
  const std::size_t room = std::min(device.properties().local_memory, 40 * kib);
  for (std::size_t turns = most_turns / (in_place_ || element == 8 ? 2 : 1);; turns /= 2) {
    const Tile tile = staged_tile(group, turns);
    // It mirrors PITCH in the kernel.
    const std::size_t pitch = tile.y + divide_up(32, tile.x);
    const std::size_t bytes = (tile.x + tile.skew) * pitch * element;
    if (turns == 1 || bytes <= room) return tile;
  }
}

TransposingCopy::Tile TransposingCopy::staged_tile(std::size_t group, std::size_t turns) const {
  const std::size_t elements = turns * group;
  const std::size_t side = std::size_t{1} << (std::bit_width(elements) / 2);
  if (in_place_) return {side, side};
  // A thin matrix gets a thin tile.
  const std::size_t x = std::bit_ceil(layout_.length());
  const std::size_t y = std::min(std::bit_ceil(layout_.shape()[y_axis_]), side);
  if (x < elements / y) return {x, elements / x};
  constexpr std::size_t sector_bytes = 32;
  const std::size_t sector = sector_bytes / size_of(to_.dtype());
  const bool skewed = y == side && sector * y % group == 0 && sector <= 8 && layout_.step(0) == 1 &&
                      !layout_.is_aligned(0, sector);
  return {elements / y, y, skewed ? sector : 0};
}

TransposingCopy::Tile TransposingCopy::cpu_tile(const Device& device) const {
  constexpr std::size_t thin = 16;
  if (in_place_) return {64, 64};
  if (layout_.length() < thin) return {thin, 1024};
  if (layout_.shape()[y_axis_] < thin) return {1024, thin};
  return {tuned(device, "transpose.tile_x"), tuned(device, "transpose.tile_y")};
}

std::size_t TransposingCopy::cpu_width() const {
  return std::min<std::size_t>(cache_line / size_of(to_.dtype()), 16);
}

bool TransposingCopy::streams_lines() const {
  const std::size_t element = size_of(to_.dtype());
  return !in_place_ && is_dense() && to_.size() * element > 4 * mib &&
         layout_.length() * element >= 4 * cache_line && layout_.shape()[y_axis_] >= cpu_width();
}

TransposingCopy::Tile TransposingCopy::lines_tile(const Device& device) const {
  const std::size_t line = cache_line / size_of(to_.dtype());
  const std::size_t lines = tuned(device, "transpose.tile_x") / 32;
  const std::size_t y = tuned(device, "transpose.tile_y");
  // The skew is turned twice, which matters less in a wider tile.
  return layout_.is_aligned(0, line) ? Tile{lines * line, y} : Tile{2 * lines * line, y, line};
}

void TransposingCopy::run(const Queue& queue) const {
  const Device device = queue.device();
  if (!is_cpu(device)) {
    const std::size_t group = group_size(device, tuned(device, "transpose.group"));
    launch(queue, "transpose/staged.cl", "transpose_gpu", gpu_tile(device, group),
           {"GROUP", group});
  } else if (streams_lines()) {
    launch(queue, "transpose/cpu_lines.cl", "transpose_cpu_lines", lines_tile(device),
           {"WIDTH", cpu_width()});
  } else {
    launch(queue, "transpose/cpu_blocks.cl", "transpose_cpu", cpu_tile(device),
           {"WIDTH", cpu_width()});
  }
}

void TransposingCopy::launch(const Queue& queue, std::string_view file, std::string_view name,
                             const Tile& tile, const Macro& size) const {
  const Kernel& kernel = builtin_kernel(queue.device(), file, name, bits_type(to_.dtype()),
                                        {{"RANK", layout_.rank()},
                                         {"Y_AXIS", y_axis_},
                                         {"TILE_X", tile.x},
                                         {"TILE_Y", tile.y},
                                         {"SKEW", tile.skew},
                                         {"DENSE", is_dense()},
                                         {"IN_PLACE", in_place_},
                                         size});
  const std::size_t height = layout_.shape()[y_axis_];
  const std::size_t tiles = layout_.rows() / height * divide_up(height, tile.y) *
                            divide_up(layout_.length() + tile.skew, tile.x);
  queue.launch(kernel, {.grid = {tiles}}, layout_.argument(), pointer_to(to_.buffer()),
               pointer_to(from_.buffer()));
}

}  // namespace stoker::ops
