#pragma once

// How kernels/reduce/reduce.cl goes through its inputs.

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "stoker/array.hpp"

namespace stoker::ops {

using AxisSet = std::bitset<max_rank>;

/// It mirrors Division in the kernel, which describes it.
struct Division {
  std::size_t pieces = 1;
  std::size_t share = 1;
  std::size_t lines = 1;
  std::size_t segment_lines = 1;
  std::size_t segment_length = 1;
  std::size_t line_segments = 1;
  std::size_t segments = 1;
  std::size_t columns = 1;
};

/// What a plan must know of the kind of reduction.
struct ReductionTraits {
  /// Axes are then merged only where that keeps their C order.
  bool finds_position = false;
  /// One element can settle a result.
  bool settles = false;
  /// Values are measured from one that each result has.
  bool has_centres = false;
};

struct ReductionPlan {
  /// The inputs are broadcast to `shape`, and the result is contiguous and not empty.
  ReductionPlan(const Device& device, std::span<const Array* const> inputs, const Shape& shape,
                AxisSet reduced, DType widest, const ReductionTraits& traits);

  /// The states that are combined into one result.
  std::size_t states_each() const { return division.segments * division.columns; }

  /// Whether each work item of a GPU has whole results, of at most `block` elements each.
  bool is_one_block(std::size_t block) const {
    return across && group > 1 && team == 1 && division.lines == 1 && states_each() == 1 &&
           line_length <= block;
  }

  std::size_t line_length = 0;
  std::vector<std::int64_t> layout;  ///< As kernels/layout.h has it.
  Division division;

  // The kernel's macros.
  std::size_t rank = 1;
  bool across = false;
  bool decides = false;
  std::size_t width = 1;
  std::size_t accesses = 0;
  std::size_t batch = 1;
  std::size_t strip = 1;
  std::size_t team = 1;
  std::size_t group = 1;
};

}  // namespace stoker::ops
