// Float32 matmul on Hopper's tensor cores: when it pays, and the launches of
// kernels/matmul/hopper/.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "matmul/hopper/layout.hpp"
#include "ops/kernels.hpp"
#include "ops/matmul/problem.hpp"
#include "ops/memo.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"

namespace stoker::ops {
namespace {

/// The most steps that the tensor core's truncating adder may sum at a time and still keep the
/// contract at this K, or 0 if even one is too many. docs/matmul-accuracy.md derives the errors.
int longest_run(std::size_t k) {
  constexpr double split_error = 8;
  constexpr double step_error = 9.5;
  const double allowed = std::sqrt(static_cast<double>(k)) * (1 - hopper::underflow_share);
  int steps = hopper::block_depth / hopper::step_depth;
  while (steps > 0 && split_error + steps * step_error > allowed) steps /= 2;
  return steps;
}

/// What one launch of the split makes of `m` rows of A and `n` columns of B, in the units of
/// layout.hpp. One buffer holds it: all the slices, and then the lines.
struct SplitPlan {
  SplitPlan(std::size_t m, std::size_t n, std::size_t k)
      : a_panels(divide_up(m, hopper::panel_lines)),
        panels(a_panels + divide_up(n, hopper::panel_lines)),
        blocks(divide_up(k, hopper::block_depth)) {}

  static constexpr std::size_t panel_lines_bytes = sizeof(float) * 2 * hopper::panel_lines;
  std::size_t panel_bytes() const { return blocks * hopper::slice_bytes; }
  std::size_t bytes() const { return panels * (panel_bytes() + panel_lines_bytes); }

  /// The split is fastest when five of its blocks fit on an SM.
  std::size_t cluster() const {
    constexpr std::size_t best_share = 18;
    return std::min<std::size_t>(divide_up(blocks, best_share), hopper::largest_split_cluster);
  }
  /// With fewer than three on an SM, it is better to read part of the data twice.
  std::size_t slab_blocks() const {
    constexpr std::size_t largest_slab = 32;
    return std::min(divide_up(blocks, cluster()), largest_slab);
  }

  struct Part {
    Buffer slices;
    Buffer lines;
  };
  Part part(const Buffer& all, Side side) const {
    const std::size_t first = side == Side::left ? 0 : a_panels;
    const std::size_t count = side == Side::left ? a_panels : panels - a_panels;
    return {all.sub(first * panel_bytes(), count * panel_bytes()),
            all.sub(panels * panel_bytes() + first * panel_lines_bytes, count * panel_lines_bytes)};
  }

  std::size_t a_panels;
  std::size_t panels;
  std::size_t blocks;
};

/// A problem in the units of layout.hpp.
struct HopperPlan {
  explicit HopperPlan(const MatmulProblem& p)
      : split(p.prepared_a ? 0 : p.m, p.prepared_b ? 0 : p.n, p.k),
        patches(divide_up(p.m, hopper::patch_rows) * divide_up(p.n, hopper::panel_lines)),
        narrow_tiles(divide_up(divide_up(p.m, hopper::panel_lines), hopper::pair_blocks) *
                     divide_up(p.n, hopper::panel_lines)),
        pairs(std::min<std::size_t>(narrow_tiles,
                                    p.device.properties().compute_units / hopper::pair_blocks)) {}

  /// When all patches are recomputed, those of a last round that would leave half of the SMs idle
  /// are shared out in pieces.
  std::size_t cut_patches(std::size_t sms) const {
    return patches % sms <= sms / 2 ? patches % sms : 0;
  }

  SplitPlan split;
  std::size_t patches;
  std::size_t narrow_tiles;
  std::size_t pairs;
};

/// The ratio of two estimates in microseconds, fitted on an H100.
double gain_over_float32_arithmetic(const MatmulProblem& p) {
  constexpr double own_start = 13;
  constexpr double split_bytes_per_us = 1.3e6;
  constexpr double us_per_block = 1.05;
  constexpr double results_per_us = 1.25e6;
  constexpr double other_start = 12;
  constexpr double products_per_us_per_sm = 1.9e5;

  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const HopperPlan plan(p);
  const std::size_t rounds = divide_up(plan.narrow_tiles, plan.pairs);
  const double results = real(p.m) * real(p.n);
  const double own = own_start + real(plan.split.bytes()) / split_bytes_per_us +
                     real(rounds * plan.split.blocks) * us_per_block + results / results_per_us;
  // The other paths can take a whole batch in one launch.
  const double other =
      other_start / real(p.batch) +
      results * real(p.k) / (products_per_us_per_sm * p.device.properties().compute_units);
  return other / own;
}

bool is_hopper(const Device& device) {
  const DeviceProperties& properties = device.properties();
  return properties.architecture == "sm_90" && properties.compute_units >= hopper::pair_blocks &&
         device.accepts(Language::cuda);
}

bool suits_hopper(const MatmulProblem& p) {
  if (p.a.dtype != DType::float32 || p.precision == Precision::strict) return false;
  if (longest_run(p.k) == 0 || !is_hopper(p.device)) return false;
  // TF32 needs one product where this path needs three.
  if (p.precision == Precision::tf32 && vendor_path.suits(p)) return false;
  // Data that must be recomputed pays for both ways, which a small gain on other data does not
  // justify. The estimate is cautious: this one is about 1.5 when measured.
  constexpr double least_gain_over_vendor = 1.4;
  const double gain = gain_over_float32_arithmetic(p);
  return gain >= least_gain_over_vendor || (gain > 1 && !vendor_path.suits(p));
}

struct HopperKernelKey {
  Device device;
  std::string_view pass;
  int run_steps;
  std::array<Macro, 4> epilogue;

  bool operator==(const HopperKernelKey&) const = default;
};

const Kernel& hopper_kernel(const Device& device, std::string_view pass, const Finish& finish = {},
                            int run_steps = 0) {
  return immortal<Memo<HopperKernelKey, Kernel>>().get(
      {device, pass, run_steps, finish.macros()}, [&] {
        std::map<std::string, std::string> macros{{"RUN_STEPS", std::to_string(run_steps)}};
        for (const auto& [name, value] : finish.macros())
          macros.emplace(name, std::to_string(value));
        return build_builtin(device, "matmul/hopper/" + std::string(pass) + ".cu", macros).kernel();
      });
}

/// Either of `m` and `n` may be 0, which leaves that operand unread.
Buffer split_operands(const Queue& queue, const Matrix& a, const Matrix& b, std::size_t m,
                      std::size_t n, std::size_t k) {
  const SplitPlan plan(m, n, k);
  Buffer all = queue.allocate(plan.bytes());
  const std::size_t slices_bytes = plan.panels * plan.panel_bytes();
  queue.launch(hopper_kernel(queue.device(), "split"),
               {.grid = {plan.panels * hopper::panel_lines / hopper::strip_lines * plan.cluster()},
                .block = {hopper::split_threads},
                .shared_bytes = plan.slab_blocks() * hopper::slab_block_pitch * sizeof(float),
                .cluster = {plan.cluster()}},
               a.buffer, a.offset, a.row_stride, a.column_stride, b.buffer, b.offset, b.row_stride,
               b.column_stride, static_cast<std::int64_t>(m), static_cast<std::int64_t>(n),
               static_cast<std::int64_t>(k), static_cast<int>(plan.slab_blocks()),
               all.sub(0, slices_bytes), all.sub(slices_bytes, plan.bytes() - slices_bytes));
  return all;
}

Buffer prepare_hopper(const Queue& queue, const Array& matrix, Side side) {
  const bool left = side == Side::left;
  const Shape& shape = matrix.shape();
  const std::size_t k = shape[left ? 1 : 0];
  if (matrix.dtype() != DType::float32 || longest_run(k) == 0 || !is_hopper(queue.device()))
    return {};
  return split_operands(queue, matrix_of(matrix), matrix_of(matrix), left ? shape[0] : 0,
                        left ? 0 : shape[1], k);
}

/// The slices and lines of A and of B. It queues the split of those that are not prepared.
std::array<SplitPlan::Part, 2> split_parts(const MatmulProblem& p, const SplitPlan& plan) {
  Buffer fresh;
  if (plan.panels != 0) {
    fresh = split_operands(p.queue, p.a, p.b, p.prepared_a ? 0 : p.m, p.prepared_b ? 0 : p.n, p.k);
    p.queue.barrier();
  }
  return {p.prepared_a ? SplitPlan(p.m, 0, p.k).part(p.prepared_a, Side::left)
                       : plan.part(fresh, Side::left),
          p.prepared_b ? SplitPlan(0, p.n, p.k).part(p.prepared_b, Side::right)
                       : plan.part(fresh, Side::right)};
}

void run_hopper(const MatmulProblem& p) {
  const Matrix& a = p.a;
  const Matrix& b = p.b;
  const Matrix& c = p.c;
  // With no bias, the kernels get a pointer that they do not use.
  const Matrix& bias = p.finish.is_biased() ? p.finish.bias : a;
  if (c.dtype != DType::float32 || bias.dtype != DType::float32)
    return multiply_then_finish(p, run_hopper);

  const HopperPlan plan(p);
  const Queue& queue = p.queue;
  // All that can run out of memory comes before C is written.
  const Kernel& multiply = hopper_kernel(p.device, "multiply", p.finish, longest_run(p.k));
  const Kernel& repair = hopper_kernel(p.device, "repair", p.finish);
  const Buffer rejected = queue.allocate(plan.patches * 4);
  const auto [left, right] = split_parts(p, plan.split);

  const auto m = static_cast<std::int64_t>(p.m);
  const auto n = static_cast<std::int64_t>(p.n);
  const auto k = static_cast<std::int64_t>(p.k);
  const hopper::Terms terms{bias.offset, bias.row_stride, bias.column_stride,
                            static_cast<float>(to_double(p.finish.alpha)),
                            static_cast<float>(to_double(p.finish.beta))};
  queue.launch(multiply,
               {.grid = {plan.pairs * hopper::pair_blocks},
                .block = {hopper::multiply_threads},
                .shared_bytes = hopper::multiply_shared_bytes,
                .cluster = {hopper::pair_blocks},
                .dependent = plan.split.panels != 0},
               left.slices, left.lines, right.slices, right.lines, m, n, k, c.buffer, c.offset,
               c.row_stride, bias.buffer, terms, rejected);
  queue.barrier();
  const std::size_t cut = plan.cut_patches(p.device.properties().compute_units);
  queue.launch(repair,
               {.grid = {plan.patches - cut + cut * hopper::patch_pieces},
                .block = {hopper::repair_threads},
                .shared_bytes = hopper::repair_shared_bytes,
                .dependent = true},
               a.buffer, a.offset, a.row_stride, a.column_stride, b.buffer, b.offset, b.row_stride,
               b.column_stride, m, n, k, c.buffer, c.offset, c.row_stride, bias.buffer, terms,
               rejected, static_cast<std::uint32_t>(plan.patches - cut));
}

}  // namespace

constinit const MatmulPath hopper_path{"hopper", suits_hopper, run_hopper, false, prepare_hopper};

}  // namespace stoker::ops
