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

/// A problem in the units of layout.hpp.
struct HopperPlan {
  explicit HopperPlan(const MatmulProblem& p)
      : a_panels(divide_up(p.m, hopper::panel_lines)),
        b_panels(divide_up(p.n, hopper::panel_lines)),
        blocks(divide_up(p.k, hopper::block_depth)),
        patches(divide_up(p.m, hopper::patch_rows) * b_panels),
        narrow_tiles(divide_up(a_panels, hopper::pair_blocks) * b_panels),
        pairs(std::min<std::size_t>(narrow_tiles,
                                    p.device.properties().compute_units / hopper::pair_blocks)) {}

  std::size_t lines() const { return (a_panels + b_panels) * hopper::panel_lines; }
  std::size_t slices_bytes() const { return (a_panels + b_panels) * blocks * hopper::slice_bytes; }

  /// The split is fastest when five of its blocks fit on an SM.
  std::size_t split_cluster() const {
    constexpr std::size_t best_share = 18;
    return std::min<std::size_t>(divide_up(blocks, best_share), hopper::largest_split_cluster);
  }
  /// With fewer than three on an SM, it is better to read part of the data twice.
  std::size_t slab_blocks() const {
    constexpr std::size_t largest_slab = 32;
    return std::min(divide_up(blocks, split_cluster()), largest_slab);
  }

  /// When all patches are recomputed, those of a last round that would leave half of the SMs idle
  /// are shared out in pieces.
  std::size_t cut_patches(std::size_t sms) const {
    return patches % sms <= sms / 2 ? patches % sms : 0;
  }

  std::size_t a_panels;
  std::size_t b_panels;
  std::size_t blocks;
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
  const double own = own_start + real(plan.slices_bytes()) / split_bytes_per_us +
                     real(rounds * plan.blocks) * us_per_block + results / results_per_us;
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
  if (p.dtype != DType::float32 || p.precision == Precision::strict) return false;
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

  bool operator==(const HopperKernelKey&) const = default;
};

const Kernel& hopper_kernel(const Device& device, std::string_view pass, int run_steps = 0) {
  return immortal<Memo<HopperKernelKey, Kernel>>().get({device, pass, run_steps}, [&] {
    const std::string file = "matmul/hopper/" + std::string(pass) + ".cu";
    return build_builtin(device, file, {{"RUN_STEPS", std::to_string(run_steps)}}).kernel();
  });
}

void run_hopper(const MatmulProblem& p) {
  const HopperPlan plan(p);
  const Queue& queue = p.queue;
  // All that can run out of memory comes before the first launch.
  const Kernel& split = hopper_kernel(p.device, "split");
  const Kernel& multiply = hopper_kernel(p.device, "multiply", longest_run(p.k));
  const Kernel& repair = hopper_kernel(p.device, "repair");
  const Buffer slices = queue.allocate(plan.slices_bytes());
  const Buffer lines = queue.allocate(plan.lines() * 2 * sizeof(float));
  const Buffer rejected = queue.allocate(plan.patches * 4);

  const auto m = static_cast<std::int64_t>(p.m);
  const auto n = static_cast<std::int64_t>(p.n);
  const auto k = static_cast<std::int64_t>(p.k);
  const Matrix& a = p.a;
  const Matrix& b = p.b;
  const Matrix& c = p.c;

  queue.launch(split,
               {.grid = {plan.lines() / hopper::strip_lines * plan.split_cluster()},
                .block = {hopper::split_threads},
                .shared_bytes = plan.slab_blocks() * hopper::slab_block_pitch * sizeof(float),
                .cluster = {plan.split_cluster()}},
               a.buffer, a.offset, a.row_stride, a.column_stride, b.buffer, b.offset, b.row_stride,
               b.column_stride, m, n, k, static_cast<int>(plan.slab_blocks()), slices, lines);
  queue.barrier();
  queue.launch(multiply,
               {.grid = {plan.pairs * hopper::pair_blocks},
                .block = {hopper::multiply_threads},
                .shared_bytes = hopper::multiply_shared_bytes,
                .cluster = {hopper::pair_blocks},
                .dependent = true},
               slices, lines, m, n, k, c.buffer, c.offset, c.row_stride, rejected);
  queue.barrier();
  const std::size_t cut = plan.cut_patches(p.device.properties().compute_units);
  queue.launch(repair,
               {.grid = {plan.patches - cut + cut * hopper::patch_pieces},
                .block = {hopper::repair_threads},
                .shared_bytes = hopper::repair_shared_bytes,
                .dependent = true},
               a.buffer, a.offset, a.row_stride, a.column_stride, b.buffer, b.offset, b.row_stride,
               b.column_stride, m, n, k, c.buffer, c.offset, c.row_stride, rejected,
               static_cast<std::uint32_t>(plan.patches - cut));
}

}  // namespace

constinit const MatmulPath hopper_path{"hopper", suits_hopper, run_hopper, false};

}  // namespace stoker::ops
