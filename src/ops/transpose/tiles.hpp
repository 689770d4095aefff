#pragma once

#include <optional>

#include "ops/kernels.hpp"
#include "ops/layout.hpp"

namespace stoker::ops {

/// A copy between arrays of one shape and type that are stored along different axes.
class TransposingCopy {
 public:
  /// Empty unless tiles are the way to make this copy. If the arrays overlap, they are only where
  /// one is the other's transpose, so that elements swap in pairs. The arrays must outlive it.
  static std::optional<TransposingCopy> plan(const Array& to, const Array& from);

  void run(const Queue& queue) const;

 private:
  struct Tile {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t skew = 0;
  };

  TransposingCopy(const Array& to, const Array& from);

  std::size_t x_axis() const { return layout_.rank() - 1; }
  bool is_dense() const { return layout_.step(0) == 1 && layout_.stride(1, y_axis_) == 1; }
  bool swaps_pairs() const;
  /// The largest that the device's local memory holds.
  Tile gpu_tile(const Device& device, std::size_t group) const;
  /// One of which each item in a group moves about `turns` elements.
  Tile staged_tile(std::size_t group, std::size_t turns) const;
  Tile cpu_tile(const Device& device) const;
  /// The side of a block that turns in a CPU's registers.
  std::size_t cpu_width() const;
  /// Whether a CPU writes the result past its cache, in a lines_tile().
  bool streams_lines() const;
  Tile lines_tile(const Device& device) const;
  void launch(const Queue& queue, std::string_view file, std::string_view name, const Tile& tile,
              const Macro& size) const;

  const Array& to_;
  const Array& from_;
  Layout layout_;
  std::size_t y_axis_;
  bool in_place_;
};

}  // namespace stoker::ops
