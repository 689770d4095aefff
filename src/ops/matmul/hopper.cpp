// Float32 matmul on Hopper's tensor cores: when it pays, and the launches of
// kernels/matmul/hopper/.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "ops/matmul/hopper.hpp"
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

/// A problem in the units of layout.hpp. Its estimates are in microseconds, fitted on an H100.
struct HopperPlan {
  explicit HopperPlan(const MatmulProblem& p)
      : split(p.prepared_a ? 0 : p.m, p.prepared_b ? 0 : p.n, p.k),
        patches(divide_up(p.m, hopper::patch_rows) * divide_up(p.n, hopper::panel_lines)),
        narrow_tiles(divide_up(divide_up(p.m, hopper::panel_lines), hopper::pair_blocks) *
                     divide_up(p.n, hopper::panel_lines)),
        sms(p.device.properties().compute_units) {
    // The partial sums take no more room than the operands.
    const std::size_t most = std::min({SplitPlan(p.m, p.n, p.k).bytes() / (patches * patch_bytes),
                                       split.blocks / 2, sms / hopper::pair_blocks});
    for (std::size_t count = 2; count <= most; ++count) {
      if (multiply_us(count) < multiply_us(parts)) parts = count;
    }
  }

  static constexpr std::size_t patch_bytes =
      sizeof(float) * hopper::patch_rows * hopper::patch_columns;
  std::size_t pairs() const { return std::min(narrow_tiles * parts, sms / hopper::pair_blocks); }

  double multiply_us(std::size_t part_count) const {
    constexpr double us_per_block = 1.05;
    constexpr double us_per_round = 2;
    const std::size_t rounds = divide_up(narrow_tiles * part_count, sms / hopper::pair_blocks);
    const double products = real(rounds * divide_up(split.blocks, part_count)) * us_per_block;
    if (part_count == 1) return products;
    constexpr double join_start = 2;
    constexpr double us_per_part = 0.25;
    constexpr double partial_bytes_per_us = 3e6;
    // Narrow tiles are also a little slower than wide ones.
    return 1.05 * products + real(rounds) * us_per_round + join_start +
           real(part_count) * (us_per_part + real(patches * patch_bytes) / partial_bytes_per_us);
  }

  /// When all patches are recomputed, those of a last round that would leave half of the SMs idle
  /// are shared out in pieces.
  std::size_t cut_patches() const { return patches % sms <= sms / 2 ? patches % sms : 0; }
  /// One layer of threads alone on an SM would wait on its own loads.
  std::size_t repair_layers() const { return patches < 2 * sms ? 2 : 1; }

  double repair_rounds() const {
    constexpr double share_of_piece = 0.4;
    return real(divide_up(patches - cut_patches(), sms)) +
           real(divide_up(hopper::patch_pieces * cut_patches(), sms)) * share_of_piece;
  }
  /// With all patches recomputed.
  double repair_us() const {
    constexpr double start = 2;
    constexpr double us_per_block = 3.25;
    return start + repair_rounds() * real(split.blocks) * us_per_block;
  }

  SplitPlan split;
  std::size_t patches;
  std::size_t narrow_tiles;
  std::size_t sms;
  std::size_t parts = 1;  ///< Of K.
};

double fast_us(const MatmulProblem& p, const HopperPlan& plan) {
  constexpr double start = 12;
  constexpr double split_bytes_per_us = 1.3e6;
  constexpr double results_per_us = 1.25e6;
  return start + real(plan.split.bytes()) / split_bytes_per_us + plan.multiply_us(plan.parts) +
         real(p.m) * real(p.n) / results_per_us;
}

double float32_arithmetic_us(const MatmulProblem& p, const HopperPlan& plan) {
  constexpr double start = 15;
  constexpr double products_per_us_per_sm = 1.85e5;
  // The other paths can take a whole batch in one launch.
  // They also lose part of what a last round of patches leaves idle.
  const double idle =
      plan.patches > plan.sms ? plan.repair_rounds() * real(plan.sms) / real(plan.patches) : 1;
  return start / real(p.batch) +
         (0.75 + 0.25 * idle) * real(plan.patches * hopper::patch_rows * hopper::patch_columns) *
             real(p.k) / (products_per_us_per_sm * real(plan.sms));
}

bool suits_hopper(const MatmulProblem& p) {
  if (p.a.dtype != DType::float32 || p.precision == Precision::strict) return false;
  if (longest_run(p.k) == 0 || !is_hopper(p.device)) return false;
  // TF32 needs one product where this path needs three.
  if (p.precision == Precision::tf32 && vendor_path.suits(p)) return false;
  const HopperPlan plan(p);
  const double fast = fast_us(p, plan);
  const double other = float32_arithmetic_us(p, plan);
  if (!vendor_path.suits(p)) return fast < other;
  // Data that must be recomputed pays for both ways, and is promised this much of cuBLAS's speed.
  constexpr double least_speed = 0.6;
  return (fast + plan.repair_us()) * least_speed <= other;
}

struct HopperKernelKey {
  Device device;
  std::string_view pass;
  int run_steps;
  bool in_parts;
  std::array<Macro, 4> epilogue;

  bool operator==(const HopperKernelKey&) const = default;
};

const Kernel& hopper_kernel(const Device& device, std::string_view pass, const Finish& finish = {},
                            int run_steps = 0, bool in_parts = false) {
  return immortal<Memo<HopperKernelKey, Kernel>>().get(
      {device, pass, run_steps, in_parts, finish.macros()}, [&] {
        std::map<std::string, std::string> macros{{"RUN_STEPS", std::to_string(run_steps)},
                                                  {"IN_PARTS", in_parts ? "1" : "0"}};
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
  const bool in_parts = plan.parts > 1;
  const Kernel& multiply = hopper_kernel(p.device, "multiply", in_parts ? Finish{} : p.finish,
                                         longest_run(p.k), in_parts);
  const Kernel& repair = hopper_kernel(p.device, "repair", p.finish);
  const Buffer rejected = queue.allocate(plan.patches * 4);
  const Buffer partials =
      in_parts ? queue.allocate(plan.parts * plan.patches * HopperPlan::patch_bytes) : rejected;
  const auto [left, right] = split_parts(p, plan.split);

  const auto m = static_cast<std::int64_t>(p.m);
  const auto n = static_cast<std::int64_t>(p.n);
  const auto k = static_cast<std::int64_t>(p.k);
  const hopper::Terms terms = hopper_terms(p.finish);
  queue.launch(multiply,
               {.grid = {plan.pairs() * hopper::pair_blocks},
                .block = {hopper::multiply_threads},
                .shared_bytes = hopper::multiply_shared_bytes,
                .cluster = {hopper::pair_blocks},
                .dependent = plan.split.panels != 0},
               left.slices, left.lines, right.slices, right.lines, m, n, k, c.buffer, c.offset,
               c.row_stride, bias.buffer, terms, rejected, static_cast<int>(plan.parts), partials);
  queue.barrier();
  if (in_parts) {
    queue.launch(hopper_kernel(p.device, "join", p.finish),
                 {.grid = {4 * plan.patches}, .block = {hopper::quarter_fours}, .dependent = true},
                 partials, static_cast<int>(plan.parts), left.lines, right.lines, m, n, c.buffer,
                 c.offset, c.row_stride, bias.buffer, terms, rejected);
    queue.barrier();
  }
  const std::size_t cut = plan.cut_patches();
  queue.launch(repair,
               {.grid = {plan.patches - cut + cut * hopper::patch_pieces},
                .block = {hopper::repair_threads, plan.repair_layers()},
                .shared_bytes = plan.repair_layers() * hopper::repair_shared_bytes,
                .dependent = true},
               a.buffer, a.offset, a.row_stride, a.column_stride, b.buffer, b.offset, b.row_stride,
               b.column_stride, m, n, k, c.buffer, c.offset, c.row_stride, bias.buffer, terms,
               rejected, static_cast<std::uint32_t>(plan.patches - cut));
}

}  // namespace

constinit const MatmulPath hopper_path{"hopper", suits_hopper, run_hopper, false, prepare_hopper};

}  // namespace stoker::ops
