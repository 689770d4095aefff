// Chooses among the kernels in kernels/softmax/.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "ops/call.hpp"
#include "ops/elementwise/variant.hpp"
#include "ops/kernels.hpp"
#include "ops/layout.hpp"
#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "stoker/reductions.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// The most groups that every device with clusters can put in one.
constexpr std::size_t largest_cluster = 8;
/// The elements that a CPU's work item takes: a segment, or that many in short rows.
constexpr std::size_t cpu_segment = 16384;

/// How teams work along rows.
struct TeamPlan {
  bool split = false;
  std::size_t skew = 1;
  std::size_t width = 1;
  std::size_t team = 1;
  std::size_t group = 1;
  std::size_t pieces = 1;
  std::size_t cluster = 1;
  std::size_t segment_length = cpu_segment;
  std::size_t kept = 0;
  bool streams = false;
};

class Softmax {
 public:
  Softmax(const Call& call, const Array& x, const Array& y, std::size_t axis, bool log)
      : queue_(call.queue()),
        device_(call.device()),
        properties_(device_.properties()),
        layout_(Layout::along({&x, &y}, axis)),
        x_(x.buffer()),
        y_(y.buffer()),
        storage_(x.dtype()),
        dtype_(computed_type(storage_)),
        log_(log),
        cpu_(is_cpu(device_)),
        dense_(layout_.step(0) == 1 && layout_.step(1) == 1) {}

  void run() const {
    if (suits_across()) return run_across();
    if (cpu_) return run_along(cpu_plan());
    TeamPlan plan = gpu_plan(properties_.max_group_size);
    // The registers that a kernel needs may rule out the device's largest groups.
    while (plan.group > 1 && !fits(plan)) plan = gpu_plan(plan.group / 2);
    run_along(plan);
  }

 private:
  /// The axis that neighbouring rows lie along.
  std::size_t side_axis() const { return layout_.rank() - 2; }

  bool suits_across() const {
    const std::size_t side = layout_.shape()[side_axis()];
    const bool neighbours_are_closer =
        std::abs(layout_.stride(0, side_axis())) < std::abs(layout_.step(0));
    if (!cpu_)
      return neighbours_are_closer && side >= 16 &&
             layout_.rows() * layout_.length() >= 4096 * std::size_t{properties_.compute_units};
    const std::size_t width = vector_width(device_, dtype_);
    return side >= width && (neighbours_are_closer || layout_.length() < width);
  }

  /// How many pieces of work, each of `elements`, one work item takes.
  std::size_t share(std::size_t elements) const {
    return cpu_ ? divide_up(cpu_segment, elements) : 1;
  }

  /// Enough to fill a GPU, while each has a few batches of loads.
  std::size_t segments_across() const {
    if (cpu_ || layout_.length() < 128) return 1;
    const std::size_t wanted = 1024 * std::size_t{properties_.compute_units} / layout_.rows();
    return std::clamp<std::size_t>(wanted, 1, layout_.length() / 16);
  }

  void run_across() const {
    const std::size_t segments = segments_across();
    const std::size_t width = cpu_ ? vector_width(device_, dtype_) : 1;
    const std::size_t batch = cpu_ ? 1 : std::min<std::size_t>(std::bit_ceil(layout_.length()), 8);
    const Kernel& kernel = builtin_kernel(device_, "softmax/across.cl", "softmax_across", dtype_,
                                          {{"WIDTH", width},
                                           {"RANK", layout_.rank()},
                                           {"STORAGE", type_code(storage_)},
                                           {"BATCH", batch},
                                           {"SPLIT", segments > 1},
                                           {"LOG", log_}});
    const std::size_t side = layout_.shape()[side_axis()];
    const std::size_t vectors = layout_.rows() / side * divide_up(side, width);
    const std::size_t each = share(width * layout_.length());
    const std::size_t group = std::min(group_size(device_), kernel.properties().max_group_size);
    const auto launch = [&](const Argument& summaries, bool only_summaries) {
      queue_.launch(
          kernel, {.grid = {divide_up(vectors * segments, each * group)}, .block = {group}},
          layout_.argument(), pointer_to(x_), pointer_to(y_), static_cast<std::int64_t>(each),
          std::array<std::size_t, 2>{segments, only_summaries}, summaries);
    };
    if (segments == 1) return launch(nullptr, false);
    const Buffer summaries = allocate_summaries(segments);
    launch(summaries, true);
    queue_.barrier();
    const std::size_t team = std::min(std::bit_ceil(divide_up(segments, 8)), std::bit_floor(group));
    launch(combined(summaries, segments,
                    {.split = true, .team = team, .group = std::bit_floor(group)}),
           false);
  }

  Buffer allocate_summaries(std::size_t in_each_row) const {
    return queue_.allocate(layout_.rows() * in_each_row * 2 * size_of(dtype_));
  }

  /// One summary for each row, which the next launch may read.
  Buffer combined(const Buffer& summaries, std::size_t segments, const TeamPlan& plan) const {
    const Buffer of_rows = allocate_summaries(1);
    queue_.launch(along_kernel("softmax_combine", plan),
                  {.grid = {divide_up(layout_.rows() * plan.team, plan.group)}}, summaries, of_rows,
                  static_cast<std::int64_t>(layout_.rows()), static_cast<std::int64_t>(segments));
    queue_.barrier();
    return of_rows;
  }

  TeamPlan cpu_plan() const {
    const std::size_t cores = std::max(properties_.compute_units, 1U);
    const std::size_t row_bytes = 2 * layout_.length() * size_of(storage_);
    const bool stays_in_cache = row_bytes <= std::max(properties_.cache_size / cores, mib);
    return {
        .split = layout_.length() > 4 * cpu_segment && (layout_.rows() < cores || !stays_in_cache),
        .width = vector_width(device_, dtype_),
        .kept = cpu_local_room(device_) / size_of(dtype_),
        // The ends of a row share lines with its neighbours, and are stored as usual.
        .streams = dense_ && layout_.length() >= 256 && outgrows_cache(layout_, 1, device_)};
  }

  TeamPlan gpu_plan(std::size_t group_limit) const {
    const std::size_t length = layout_.length();
    const std::size_t element = size_of(dtype_);
    const std::size_t largest =
        std::bit_floor(std::min({group_limit, properties_.max_block[0],
                                 properties_.local_memory / (2 * element), std::size_t{1024}}));
    const std::size_t usual = std::min(tuned(device_, "softmax.group"), largest);

    TeamPlan plan{.width = vector_width(device_, dtype_) * element / size_of(storage_)};
    if (length % plan.width != 0 || !layout_.is_aligned(0, plan.width) ||
        !layout_.is_aligned(1, plan.width)) {
      plan.width = 1;
      // In a short row, the lanes that it leaves empty would cost more, and a cluster gains
      // nothing.
      if (dense_ && length >= 1024 && cluster_for((length + 32) * element) == 1) plan.skew = 32;
    }
    const std::size_t spare = plan.skew - 1;
    const std::size_t most_pieces = tuned(device_, "softmax.held_bytes") / element / plan.width;
    plan.split = length > (largest * most_pieces - spare) * plan.width * most_groups();
    if (!plan.split) plan.cluster = cluster_for((length + spare) * element);
    const std::size_t vectors = divide_up(length, plan.width * plan.cluster) + spare;
    // A cluster waits for its slowest group, so it does better with fewer warps that hold more.
    const std::size_t held = plan.cluster > 1 ? 2 * most_pieces : most_pieces;
    // A short row's items take about three pieces each, or merging costs more than loading does.
    // A team of vectors still reads whole lines.
    const std::size_t least =
        std::min({std::max(std::min<std::size_t>(vectors, plan.width > 1 ? 8 : 1),
                           std::bit_floor(vectors / 3)),
                  std::size_t{32}, largest});
    plan.team = plan.split ? usual : std::bit_ceil(std::max(least, divide_up(vectors, held)));
    plan.pieces = plan.split ? most_pieces : divide_up(vectors, plan.team);
    plan.group = plan.cluster > 1 ? plan.team : std::max(plan.team, usual);
    plan.segment_length = (plan.team * plan.pieces - spare) * plan.width;
    return plan;
  }

  std::size_t most_groups() const { return properties_.clusters ? largest_cluster : 1; }

  /// A large group reads and writes in turns with nothing to overlap them, and a few leave most of
  /// the device idle. So a long row is shared among small groups.
  std::size_t cluster_for(std::size_t row_bytes) const {
    const bool few = layout_.rows() * 2 <= properties_.compute_units;
    if (row_bytes <= (few ? 32 : 64) * kib) return 1;
    return std::min(most_groups(), divide_up(row_bytes, (few ? 8 : 32) * kib));
  }

  const Kernel& along_kernel(std::string_view name, const TeamPlan& plan) const {
    return builtin_kernel(device_, "softmax/along.cl", name, dtype_,
                          {{"TEAM", plan.team},
                           {"PIECES", plan.pieces},
                           {"GROUP", plan.group},
                           {"WIDTH", plan.width},
                           {"RANK", layout_.rank()},
                           {"STORAGE", type_code(storage_)},
                           {"LOG", log_},
                           {"DENSE", dense_},
                           {"CLUSTER", plan.cluster},
                           {"SKEW", plan.skew},
                           {"SPLIT", plan.split},
                           {"KEPT", plan.kept},
                           {"STREAMING", plan.streams},
                           {"CPU", cpu_}});
  }

  bool fits(const TeamPlan& plan) const {
    const Kernel& kernel = along_kernel(plan.split ? "softmax_normalise" : "softmax_rows", plan);
    return kernel.properties().max_group_size >= plan.group;
  }

  void run_along(const TeamPlan& plan) const {
    if (plan.split) return run_in_segments(plan);
    if (plan.cluster > 1) {
      return queue_.launch(along_kernel("softmax_rows", plan),
                           {.grid = {layout_.rows() * plan.cluster}, .cluster = {plan.cluster}},
                           layout_.argument(), pointer_to(x_), pointer_to(y_),
                           static_cast<std::int64_t>(plan.segment_length));
    }
    const std::size_t each = share(layout_.length());
    queue_.launch(along_kernel("softmax_rows", plan),
                  {.grid = {divide_up(layout_.rows(), each * plan.group / plan.team)}},
                  layout_.argument(), pointer_to(x_), pointer_to(y_),
                  static_cast<std::int64_t>(each));
  }

  void run_in_segments(const TeamPlan& plan) const {
    const std::size_t rows = layout_.rows();
    const std::size_t count = divide_up(layout_.length(), plan.segment_length);
    const auto segments = static_cast<std::int64_t>(count);
    const auto segment_length = static_cast<std::int64_t>(plan.segment_length);
    const Launch each_segment{.grid = {rows * count}};

    Buffer summaries = allocate_summaries(count);
    queue_.launch(along_kernel("softmax_summarise", plan), each_segment, layout_.argument(),
                  pointer_to(x_), summaries, segments, segment_length);
    queue_.barrier();
    // Every segment combines its row's summaries, as long as that is little beside its own work.
    const bool combine_first = count > plan.segment_length / 64;
    if (combine_first) summaries = combined(summaries, count, plan);
    queue_.launch(along_kernel("softmax_normalise", plan), each_segment, layout_.argument(),
                  pointer_to(x_), pointer_to(y_), summaries,
                  combine_first ? std::int64_t{1} : segments, segments, segment_length);
  }

  const Queue& queue_;
  const Device& device_;
  const DeviceProperties& properties_;
  Layout layout_;
  const Buffer& x_;
  const Buffer& y_;
  DType storage_;
  DType dtype_;
  bool log_;
  bool cpu_;
  bool dense_;
};

Array run_softmax(std::string_view name, const Array& x, const Options& options, bool log) {
  const Call call(name, std::array<Operand, 1>{x}, options);
  if (!is_float(x.dtype())) {
    fail(ErrorCode::unsupported, "{}: {} is not supported; convert it to a float with astype", name,
         name_of(x.dtype()));
  }
  check_device_has(name, x.dtype(), call.device());
  const std::size_t axis = single_axis(name, options.axis.value_or(-1), x.shape());
  const Array& out = options.out;
  const bool direct =
      !out.is_null() && out.dtype() == x.dtype() && !overwrites_other_elements(out, x);
  return call.run_like(std::array<Operand, 1>{x}, 0, x.shape(), x.dtype(), direct,
                       [&](const Array& y) { Softmax(call, x, y, axis, log).run(); });
}

}  // namespace
}  // namespace stoker::ops

stoker::Array stoker::softmax(const Array& x, const Options& options) {
  return ops::run_softmax("softmax", x, options, false);
}

stoker::Array stoker::log_softmax(const Array& x, const Options& options) {
  return ops::run_softmax("log_softmax", x, options, true);
}
