// Float16 and bfloat16 matmul by kernels/matmul/hopper/halves.cu. It multiplies a little more
// slowly than cuBLAS, but needs no second pass for an epilogue or for an unaligned result.

#include <algorithm>
#include <climits>

#include "ops/matmul/halves_plan.hpp"
#include "ops/matmul/padding.hpp"
#include "ops/memo.hpp"
#include "stoker/tensor_map.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"

namespace stoker::ops {
namespace {

/// The kernel's name for a type, or nothing if it has none.
std::string_view stored_type(DType type) {
  if (is_half(type)) return type == DType::float16 ? "Float16" : "BFloat16";
  return type == DType::float32 ? "float" : "";
}

DType bias_type(const MatmulProblem& p) {
  return (p.finish.is_biased() ? p.finish.bias : p.c).dtype;
}

bool suits_hopper_halves(const MatmulProblem& p) {
  if (!is_half(p.a.dtype) || p.batch > 1 || !is_hopper(p.device)) return false;
  // The kernel counts in int, to the end of a tile.
  const std::size_t boxes = divide_up(p.m, hopper::box_side) * divide_up(p.n, hopper::box_side);
  if (std::max({p.m, p.n, p.k, boxes}) > INT_MAX / 2 || !storage_of(p.a, p.m, p.k) ||
      !storage_of(p.b, p.k, p.n) || stored_type(p.c.dtype).empty() ||
      stored_type(bias_type(p)).empty()) {
    return false;
  }
  // Boxes would be mostly empty.
  if (p.k < aligned_halves || p.n < hopper::box_side) return false;
  if (!vendor_path.suits(p)) return plan_halves(p).us < tiled_halves_us(p);
  // Where cuBLAS needs nothing added, it takes less of the device's time at every size.
  if (p.finish.only_scales() && is_all_aligned(p)) return false;
  return plan_halves(p).us < vendor_halves_us(p);
}

Storage storage_of(const Array& x) {
  return storage_of(matrix_of(x), x.shape()[0], x.shape()[1]).value_or(Storage{});
}

/// `x` is stored with aligned starts.
TensorMap map_of_boxes(const Array& x) {
  const auto [by_columns, stride] = storage_of(x);
  const std::size_t start = x.offset() * size_of(x.dtype());
  return make_tensor_map(x.buffer().sub(start, x.buffer().size() - start),
                         {.dtype = x.dtype(),
                          .shape = {x.shape()[by_columns ? 0 : 1], x.shape()[by_columns ? 1 : 0]},
                          .strides = {stride * size_of(x.dtype())},
                          .box = {hopper::box_side, hopper::box_side},
                          .swizzle_bytes = 128});
}

struct HalvesKernelKey {
  Device device;
  std::array<DType, 3> types;  ///< Of the operands, C and the bias.
  std::array<Macro, 5> loading;
  std::array<Macro, 4> epilogue;

  bool operator==(const HalvesKernelKey&) const = default;
};

const Kernel& halves_kernel(const HalvesKernelKey& key) {
  return immortal<Memo<HalvesKernelKey, Kernel>>().get(key, [&] {
    const TextMacros macros{{"BFLOAT16", key.types[0] == DType::bfloat16 ? "1" : "0"},
                            {"STORED", std::string(stored_type(key.types[1]))},
                            {"BIAS", std::string(stored_type(key.types[2]))}};
    return build_builtin(key.device, "matmul/hopper/halves.cu",
                         with_macros(with_macros(macros, key.loading), key.epilogue))
        .kernel();
  });
}

void run_hopper_halves(const MatmulProblem& p) {
  const HalvesPlan plan = plan_halves(p);
  std::array operands = operand_forms(p);
  const auto& [a, b] = operands;
  pad_operands(p.queue, operands, plan.copied);
  p.queue.barrier();
  const hopper::HalvesTiling& tiling = plan.tiling;
  const Kernel& kernel = halves_kernel({p.device,
                                        {p.a.dtype, p.c.dtype, bias_type(p)},
                                        {{{"DOWN", tiling.down},
                                          {"ACROSS", tiling.across},
                                          {"ON_EACH_SM", tiling.on_each_sm},
                                          {"A_TURNED", storage_of(a).transposed},
                                          {"B_TURNED", !storage_of(b).transposed}}},
                                        p.finish.macros()});
  p.queue.launch(kernel,
                 {.grid = {plan.blocks},
                  .block = {tiling.threads()},
                  .shared_bytes = static_cast<std::size_t>(tiling.shared_bytes()),
                  .dependent = true},
                 map_of_boxes(a), map_of_boxes(b), a.buffer(), b.buffer(), static_cast<int>(p.m),
                 static_cast<int>(p.n), static_cast<int>(p.k), p.c.buffer, p.c.offset,
                 p.c.row_stride, p.finish.is_biased() ? p.finish.bias.buffer : a.buffer(),
                 hopper_terms(p.finish));
}

}  // namespace

constinit const MatmulPath hopper_halves_path{"hopper_halves", suits_hopper_halves,
                                              run_hopper_halves};

}  // namespace stoker::ops
