#include "ops/reduce/plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "ops/elementwise/variant.hpp"
#include "ops/layout.hpp"
#include "ops/shapes.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// One axis of the kernel's layout, with a stride for each of its arrays.
struct PlanAxis {
  std::size_t size = 1;
  std::vector<std::ptrdiff_t> strides;
};
using PlanAxes = std::vector<PlanAxis>;

/// How far apart neighbours lie in an array. An axis that it is broadcast along counts as farthest.
std::size_t distance_in(const PlanAxis& axis, std::size_t array) {
  return axis.strides[array] == 0 ? SIZE_MAX : std::abs(axis.strides[array]);
}

std::size_t size_of_axes(std::span<const PlanAxis> axes) {
  std::size_t size = 1;
  for (const PlanAxis& axis : axes) size *= axis.size;
  return size;
}

/// Orders the axes as one array is stored, and merges those that continue each other.
PlanAxes merged(PlanAxes axes, std::size_t array) {
  std::ranges::stable_sort(axes, std::greater{},
                           [&](const PlanAxis& axis) { return distance_in(axis, array); });
  PlanAxes result;
  for (PlanAxis& axis : axes) {
    const auto continues = [&](std::ptrdiff_t outer, std::ptrdiff_t inner) {
      return outer == inner * static_cast<std::ptrdiff_t>(axis.size);
    };
    if (!result.empty() && std::ranges::equal(result.back().strides, axis.strides, continues)) {
      axis.size *= result.back().size;
      result.pop_back();
    }
    result.push_back(std::move(axis));
  }
  return result;
}

struct SplitAxes {
  PlanAxes kept;
  PlanAxes reduced;  ///< Never empty.
};

SplitAxes split_axes(std::span<const Array* const> inputs, const Shape& shape, AxisSet reduced,
                     bool positions, std::size_t main) {
  SplitAxes split;
  std::ptrdiff_t result_stride = 1;
  std::ptrdiff_t position_stride = positions ? 1 : 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    PlanAxis next{shape[axis], {}};
    next.strides.reserve(inputs.size() + 2);
    for (const Array* input : inputs) {
      next.strides.push_back(
          broadcast_strides(input->shape(), input->strides(), shape.size())[axis]);
    }
    next.strides.push_back(reduced[axis] ? 0 : result_stride);
    next.strides.push_back(reduced[axis] ? position_stride : 0);
    (reduced[axis] ? position_stride : result_stride) *= static_cast<std::ptrdiff_t>(shape[axis]);
    PlanAxes& group = reduced[axis] ? split.reduced : split.kept;
    group.insert(group.begin(), std::move(next));
  }
  const std::size_t count = size_of_axes(split.reduced);
  if (count <= 1) split.reduced = {{count, std::vector<std::ptrdiff_t>(inputs.size() + 2)}};
  return {merged(std::move(split.kept), main), merged(std::move(split.reduced), main)};
}

bool suits_across(const SplitAxes& axes, std::size_t main) {
  const PlanAxis& line = axes.reduced.back();
  if (axes.kept.empty() || line.size == 0) return false;
  const PlanAxis& side = axes.kept.back();
  return distance_in(side, main) < distance_in(line, main) || (line.size < 16 && side.size >= 16);
}

/// Lines this short would leave most lanes empty.
bool suits_columns(const SplitAxes& axes) {
  const std::size_t length = axes.reduced.back().size;
  return axes.reduced.size() > 1 && length < 128 && axes.reduced.end()[-2].size >= 64 &&
         size_of_axes(axes.reduced) >= 256 * length;
}

/// Gives each position in a line a result of its own, and leaves those to be combined.
void keep_columns(SplitAxes& axes, std::size_t result_indices) {
  PlanAxis columns = std::move(axes.reduced.back());
  axes.reduced.pop_back();
  for (PlanAxis& axis : axes.kept)
    axis.strides[result_indices] *= static_cast<std::ptrdiff_t>(columns.size);
  columns.strides[result_indices] = 1;
  axes.kept.push_back(std::move(columns));
}

bool rows_are_aligned(const Array& input, std::size_t index, const PlanAxes& axes,
                      std::size_t width) {
  std::size_t starts = first_position(input);
  for (std::size_t axis = 0; axis + 1 < axes.size(); ++axis) {
    starts |= static_cast<std::size_t>(axes[axis].strides[index]);
  }
  return starts % width == 0;
}

void choose_accesses(ReductionPlan& plan, const Device& device,
                     std::span<const Array* const> inputs, const PlanAxes& axes, DType widest) {
  const bool cpu = is_cpu(device);
  const PlanAxis& lanes = axes.back();
  plan.width = cpu ? vector_width(device, widest) : gpu_access_bytes / size_of(widest);
  // In short rows, lanes that are left empty cost as much as full ones.
  if (axes.size() > 1 && lanes.size < plan.width) plan.width = cpu ? 4 : 1;
  bool aligned = !cpu;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::ptrdiff_t step = lanes.strides[index];
    aligned = aligned && (step == 0 ||
                          (step == 1 && rows_are_aligned(*inputs[index], index, axes, plan.width)));
  }
  if (!cpu && !aligned) {
    // Lanes that are loaded one by one still share the work around a short line.
    const std::size_t length = axes.end()[plan.across ? -2 : -1].size;
    const std::size_t elements_each = plan.across ? std::min<std::size_t>(length, 32) : 32;
    const bool fills_device =
        size_of_axes(axes) >= 2048 * elements_each * device.properties().compute_units;
    const bool shares =
        fills_device && length <= 256 && lanes.size >= 128 && std::abs(lanes.strides[0]) <= 2;
    plan.width = shares ? std::min<std::size_t>(plan.width, 4) : 1;
  }
  for (std::size_t index = inputs.size(); index-- > 0;) {
    const std::ptrdiff_t step = lanes.strides[index];
    const Access unit = aligned ? Access::aligned : Access::dense;
    const Access access = step == 0 ? Access::repeated : step == 1 ? unit : Access::strided;
    plan.accesses = plan.accesses * 4 + static_cast<std::size_t>(access);
  }
}

/// With so many work items, a GPU's memory is nearly as busy as it can be.
std::size_t busy_items(const Device& device) {
  return 640 * std::size_t{device.properties().compute_units};
}

/// The items that share what would be `segments` of a line, and merge them with no second launch.
std::size_t team_across(const ReductionPlan& plan, const Device& device, std::size_t results,
                        std::size_t segments) {
  if (local_room(device) < 32 * kib) return 1;
  // The teams of a group lie side by side, and together should read whole lines.
  const std::size_t side_by_side =
      std::min<std::size_t>(std::bit_ceil(results), plan.width > 1 ? 8 : 32);
  return std::min(std::bit_ceil(segments), std::max<std::size_t>(plan.group / side_by_side, 1));
}

/// Cuts each result's work into segments until the device is full. `results` counts strips where
/// there are some, and a step along a line covers `step_elements`.
void divide(ReductionPlan& plan, const Device& device, std::size_t results, std::size_t lines,
            std::size_t length, std::size_t step_elements, bool settles) {
  const bool cpu = is_cpu(device);
  const std::size_t units = std::max(device.properties().compute_units, 1U);
  const std::size_t quantum = plan.across ? 1 : plan.team * plan.width;
  // Less than this does not pay for a segment's state, and across a GPU every lane has one.
  std::size_t least = cpu ? divide_up(65536, step_elements) : 16 * quantum;
  std::size_t enough = cpu ? 4 * units : 8192 * units / plan.team;
  if (!cpu && plan.across) {
    least = std::clamp<std::size_t>(results * lines * length / (256 * units), 16, 64);
    enough = (plan.width == 1 ? 2048 : 384) * units;
  }
  // Short work that fills the device gains less from finer pieces than combining them costs.
  if (!cpu && results * plan.team >= busy_items(device) && lines * length <= 256 * quantum)
    enough = results;
  // The sooner a segment ends, the sooner the rest learn of a verdict.
  const std::size_t wanted = settles ? SIZE_MAX : divide_up(enough, results);
  std::size_t steps = std::max(least, divide_up(lines * length, wanted));

  if (plan.across && !cpu) {
    // Rounding up would start a second round of groups, which would leave most of the device idle.
    std::size_t segments = divide_up(length, steps);
    if (results * lines * std::bit_ceil(segments) > enough) {
      segments = std::clamp<std::size_t>(enough / (results * lines), 1, segments);
      plan.team = team_across(plan, device, results, std::bit_floor(segments));
      if (steps < length) steps = divide_up(length, segments / plan.team * plan.team);
    } else {
      plan.team = team_across(plan, device, results, segments);
    }
  }

  Division& d = plan.division;
  d.lines = lines;
  d.segment_length = plan.across ? steps * plan.team : round_up(steps, quantum);
  d.line_segments = std::max<std::size_t>(divide_up(length, d.segment_length), 1);
  d.segment_lines = std::max<std::size_t>(steps / std::max<std::size_t>(length, 1), 1);
  d.segments = d.line_segments * divide_up(lines, d.segment_lines);
  d.pieces = results * d.segments;
  const std::size_t piece_steps = std::clamp<std::size_t>(lines * length, 1, steps);
  d.share = cpu ? divide_up(16384, piece_steps * step_elements) : 1;
  plan.decides = settles && d.segments > 1;
}

}  // namespace

ReductionPlan::ReductionPlan(const Device& device, std::span<const Array* const> inputs,
                             const Shape& shape, AxisSet reduced, DType widest,
                             const ReductionTraits& traits)
    : group(group_size(device, tuned(device, "reduce.group"))) {
  // The input with the most bytes sets the order.
  const auto bytes = [](const Array* input) { return input->buffer().size(); };
  const std::size_t main = std::ranges::max_element(inputs, {}, bytes) - inputs.begin();
  SplitAxes split = split_axes(inputs, shape, reduced, traits.finds_position, main);
  across = suits_across(split, main);
  if (!across && !traits.has_centres && suits_columns(split)) {
    division.columns = split.reduced.back().size;
    keep_columns(split, inputs.size());
    across = true;
  }

  PlanAxes axes = split.kept;
  axes.insert(axes.end() - (across ? 1 : 0), split.reduced.begin(), split.reduced.end());
  rank = axes.size();
  layout = layout_words(
      inputs, inputs.size() + 2, rank, size_of_axes({axes.begin(), axes.end() - 1}),
      [&](std::size_t axis) { return axes[axis].size; },
      [&](std::size_t array, std::size_t axis) { return axes[axis].strides[array]; });
  // Every lane has a 64-bit position. Merging many costs more than a short line does, and across a
  // GPU they would fill the registers.
  const bool few_lanes = traits.finds_position && size_of(widest) < 4 &&
                         (split.reduced.back().size < 1024 || (across && group > 1));
  choose_accesses(*this, device, inputs, axes, few_lanes ? DType::float32 : widest);

  const std::size_t length = line_length = split.reduced.back().size;
  const std::size_t lines = size_of_axes({split.reduced.begin(), split.reduced.end() - 1});
  const std::size_t results = size_of_axes(split.kept);
  if (across) {
    const std::size_t side = axes.back().size;
    // A CPU goes along a few rows at a time, since it reads columns slowly.
    strip = group == 1 ? 256 : 1;
    divide(*this, device, results / side * divide_up(side, strip * width), lines, length,
           std::min(side, strip * width), false);
  } else {
    // One kernel serves all whole arrays, however small.
    const std::size_t vectors = rank == 1 ? SIZE_MAX : length / width;
    // A team reads at least a sector of memory at a time.
    const std::size_t least =
        std::max<std::size_t>(4, 32 / (width * size_of(inputs[main]->dtype())));
    if (group >= 32 && vectors >= 4) {
      // Warps merge much sooner than groups do, if there are enough results to occupy the device.
      const bool few = results * 32 < busy_items(device);
      team = vectors > (few ? 512 : 8192)
                 ? group
                 : std::clamp<std::size_t>(std::bit_ceil(vectors / 16), least, 32);
    }
    divide(*this, device, results, lines, length, 1, traits.settles);
  }
  if (group == 1) return;
  // Narrow loads need more in flight, but a short line would leave a long batch empty.
  const std::size_t load_bytes = width * size_of(inputs[main]->dtype());
  const std::size_t steps = divide_up(length, across ? team : team * width);
  batch = std::clamp<std::size_t>(
      std::min((across && width > 1 ? 128 : 32) / load_bytes, std::bit_ceil(steps)), 4, 16);
}

}  // namespace stoker::ops
