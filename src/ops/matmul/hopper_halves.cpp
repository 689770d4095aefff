// Float16 and bfloat16 matmul by kernels/matmul/hopper/halves.cu. It multiplies a little more
// slowly than cuBLAS, but needs no second pass for an epilogue or for an unaligned result.

#include <algorithm>
#include <climits>

#include "ops/matmul/hopper.hpp"
#include "ops/matmul/padding.hpp"
#include "ops/memo.hpp"
#include "runtime/lists/capture.hpp"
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

std::size_t tile_count(const MatmulProblem& p) {
  return divide_up(p.m, hopper::panel_lines) * divide_up(p.n, hopper::panel_lines);
}

/// A tensor map holds an address, so it would not follow a buffer that a list replaces.
bool must_be_copied(const Matrix& x, std::size_t rows, std::size_t columns,
                    const Buffer& prepared) {
  return !prepared &&
         (runtime::Capture::current() != nullptr || !has_aligned_starts(x, rows, columns));
}

// The estimates are in microseconds, fitted on an H100. For small work they are the host's time.

double pass_us(std::size_t elements, double bytes_each) {
  constexpr double start = 4;
  constexpr double bytes_per_us = 2.7e6;
  return start + real(elements) * bytes_each / bytes_per_us;
}

/// Whether the boxes that the kernel reads would straddle lines of the cache.
bool straddles_lines(const Matrix& x, std::size_t rows, std::size_t columns,
                     const Buffer& prepared) {
  const Storage storage = storage_of(x, rows, columns).value_or(Storage{});
  const bool copied = prepared || must_be_copied(x, rows, columns, prepared);
  const std::size_t stride =
      copied ? padded_shape({rows, columns})[storage.transposed ? 0 : 1] : storage.stride;
  return stride % line_halves != 0;
}

double own_halves_us(const MatmulProblem& p) {
  constexpr double start = 4;
  constexpr double us_per_tile = 1.9;
  const double us_per_block = 0.385 + (straddles_lines(p.a, p.m, p.k, p.prepared_a) ? 0.2 : 0) +
                              (straddles_lines(p.b, p.k, p.n, p.prepared_b) ? 0.2 : 0);
  const std::size_t rounds = divide_up(tile_count(p), p.device.properties().compute_units);
  return start +
         real(rounds) * (real(divide_up(p.k, hopper::block_depth)) * us_per_block + us_per_tile) +
         (must_be_copied(p.a, p.m, p.k, p.prepared_a) ? pass_us(p.m * p.k, 4) : 0) +
         (must_be_copied(p.b, p.k, p.n, p.prepared_b) ? pass_us(p.k * p.n, 4) : 0);
}

double products_per_sm(const MatmulProblem& p) {
  return real(p.m * p.n) * real(p.k) / real(p.device.properties().compute_units);
}

double tiled_halves_us(const MatmulProblem& p) { return 6 + products_per_sm(p) / 1.8e5; }

double vendor_halves_us(const MatmulProblem& p) {
  constexpr double least_call = 12;
  constexpr double least_second_pass = 8;
  constexpr double unaligned_slowness = 10;
  const double products = products_per_sm(p) / 2.8e6;
  double product = std::max(3 + products, pass_us(p.m * p.k + p.k * p.n + p.m * p.n, 2));
  if (gains_by_padding(p)) {
    product += (p.prepared_a || has_aligned_lines(p.a, p.m, p.k) ? 0 : pass_us(p.m * p.k, 4)) +
               (p.prepared_b || has_aligned_lines(p.b, p.k, p.n) ? 0 : pass_us(p.k * p.n, 4)) +
               (has_aligned_lines(p.c, p.m, p.n) ? 0 : pass_us(p.m * p.n, 4));
  } else if (!is_all_aligned(p)) {
    product = std::max(product, products * unaligned_slowness);
  }
  return std::max(least_call, product) +
         (p.finish.only_scales() ? 0 : std::max(least_second_pass, pass_us(p.m * p.n, 8)));
}

bool suits_hopper_halves(const MatmulProblem& p) {
  if (!is_half(p.a.dtype) || p.batch > 1 || !is_hopper(p.device)) return false;
  // The kernel counts in int, to the end of a tile.
  if (std::max({p.m, p.n, p.k, tile_count(p)}) > INT_MAX / 2 || !storage_of(p.a, p.m, p.k) ||
      !storage_of(p.b, p.k, p.n) || stored_type(p.c.dtype).empty() ||
      stored_type(bias_type(p)).empty()) {
    return false;
  }
  // Boxes would be mostly empty.
  if (p.k < aligned_halves || p.n < hopper::box_side) return false;
  if (!vendor_path.suits(p)) return own_halves_us(p) < tiled_halves_us(p);
  // Where cuBLAS needs nothing added, it takes less of the device's time at every size.
  if (p.finish.only_scales() && is_all_aligned(p)) return false;
  return own_halves_us(p) < vendor_halves_us(p);
}

struct MappedOperand {
  /// `x` is stored with aligned starts.
  explicit MappedOperand(const Array& x) : memory(x.buffer()) {
    const Storage storage =
        storage_of(matrix_of(x), x.shape()[0], x.shape()[1]).value_or(Storage{});
    by_columns = storage.transposed;
    const std::size_t start = x.offset() * size_of(x.dtype());
    map = make_tensor_map(memory.sub(start, memory.size() - start),
                          {.dtype = x.dtype(),
                           .shape = {x.shape()[by_columns ? 0 : 1], x.shape()[by_columns ? 1 : 0]},
                           .strides = {storage.stride * size_of(x.dtype())},
                           .box = {hopper::box_side, hopper::box_side},
                           .swizzle_bytes = 128});
  }

  TensorMap map{};
  Buffer memory;
  bool by_columns = false;
};

struct HalvesKernelKey {
  Device device;
  std::array<DType, 3> types;  ///< Of the operands, C and the bias.
  bool a_turned;
  bool b_turned;
  std::array<Macro, 4> epilogue;

  bool operator==(const HalvesKernelKey&) const = default;
};

const Kernel& halves_kernel(const HalvesKernelKey& key) {
  return immortal<Memo<HalvesKernelKey, Kernel>>().get(key, [&] {
    const TextMacros macros{{"BFLOAT16", key.types[0] == DType::bfloat16 ? "1" : "0"},
                            {"STORED", std::string(stored_type(key.types[1]))},
                            {"BIAS", std::string(stored_type(key.types[2]))},
                            {"A_TURNED", key.a_turned ? "1" : "0"},
                            {"B_TURNED", key.b_turned ? "1" : "0"}};
    return build_builtin(key.device, "matmul/hopper/halves.cu", with_macros(macros, key.epilogue))
        .kernel();
  });
}

void run_hopper_halves(const MatmulProblem& p) {
  const auto map = [&](const Matrix& x, std::size_t rows, std::size_t columns, const Buffer& form) {
    const Array given = x.as_array(rows, columns);
    if (must_be_copied(x, rows, columns, form)) return MappedOperand(padded_copy(p.queue, given));
    return MappedOperand(form ? padded_form(given, form) : given);
  };
  const MappedOperand a = map(p.a, p.m, p.k, p.prepared_a);
  const MappedOperand b = map(p.b, p.k, p.n, p.prepared_b);
  p.queue.barrier();
  p.queue.launch(halves_kernel({p.device,
                                {p.a.dtype, p.c.dtype, bias_type(p)},
                                a.by_columns,
                                !b.by_columns,
                                p.finish.macros()}),
                 {.grid = {tile_count(p)},
                  .block = {hopper::halves_threads},
                  .shared_bytes = hopper::halves_shared_bytes},
                 a.map, b.map, a.memory, b.memory, static_cast<int>(p.m), static_cast<int>(p.n),
                 static_cast<int>(p.k), p.c.buffer, p.c.offset, p.c.row_stride,
                 p.finish.is_biased() ? p.finish.bias.buffer : a.memory, hopper_terms(p.finish));
}

}  // namespace

constinit const MatmulPath hopper_halves_path{"hopper_halves", suits_hopper_halves,
                                              run_hopper_halves};

}  // namespace stoker::ops
