// Float32 matmul on Hopper's tensor cores: when it pays, and the launches of
// kernels/matmul/hopper/.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "ops/matmul/hopper_plan.hpp"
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
        const TextMacros macros = with_macros(
            {{"RUN_STEPS", std::to_string(run_steps)}, {"IN_PARTS", in_parts ? "1" : "0"}},
            finish.macros());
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
