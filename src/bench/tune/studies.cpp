#include "bench/tune/studies.hpp"

#include <algorithm>

#include "ops/elementwise/variant.hpp"
#include "ops/kernels.hpp"
#include "stoker/linalg.hpp"
#include "stoker/making.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

Sweep sweep_over(std::string_view name, std::vector<Shape> shapes,
                 std::optional<DType> dtype = {}) {
  Sweep sweep = operation_sweep(name, dtype);
  sweep.shapes = std::move(shapes);
  return sweep;
}

// One sum between each two thresholds. Repeating it shows what streaming costs where the arrays
// would have stayed in the cache.
Sweep sums_around_cache(const Device& device) {
  const std::size_t cache = std::max(device.properties().cache_size, ops::always_cached_bytes);
  const std::size_t filling = cache / (3 * sizeof(float));
  return sweep_over("add", {{filling * 3 / 8}, {filling * 3 / 4}, {filling * 3 / 2}});
}

std::vector<Study> cpu_studies(const Device& device) {
  const Sweep transposes = sweep_over("transpose", {{700, 900}, {2048, 2048}, {3001, 1999}});
  // Enough for each core to reach its speed.
  const std::size_t rows = 64 * std::size_t{std::clamp(device.properties().compute_units, 8U, 64U)};
  const Sweep products =
      sweep_over("matmul", {{255, 257, 259}, {rows, 1024, 1024}, {rows / 4 + 1, 2500, 1001}});
  return {{"elementwise.share", sweep_over("add", {{100'003}, {1 << 20}, {6'000'001}})},
          {"elementwise.stream_percent", sums_around_cache(device)},
          {"transpose.tile_x", transposes},
          {"transpose.tile_y", transposes},
          {"matmul.tile_sums", products},
          {"matmul.tile_vectors", products},
          {"matmul.depth", products}};
}

Study tiling_study(const Device& device) {
  // Where floats have a faster path, the tiled kernel is left with integers.
  const Array square = empty(device, {512, 512}, DType::float32);
  const DType dtype = matmul_path(square, square) == "tiled" ? DType::float32 : DType::int32;
  const std::vector<Shape> shapes{
      {512, 512, 512}, {1001, 999, 1003}, {2048, 2048, 2048}, {4095, 513, 3001}, {192, 2048, 4096}};
  // Every compute unit gets the same number of tiles, of any size.
  const std::size_t rows = 128 * std::size_t{std::max(device.properties().compute_units, 1U)};
  return {"matmul.speed",
          sweep_over("matmul", shapes, dtype),
          {{rows, 1024, 1024}, {rows - 1, 1023, 1023}}};
}

std::vector<Study> gpu_studies(const Device& device) {
  const Sweep softmaxes = sweep_over("softmax", {{32768, 256}, {4096, 3001}, {1024, 16384}});
  const Sweep transposes = sweep_over("transpose", {{4096, 4096}, {3001, 5003}, {262144, 48}});
  return {{"elementwise.group", sweep_over("add", {{1 << 20}, {5'000'001}, {1 << 24}})},
          {"reduce.group", sweep_over("sum", {{1 << 24}, {4096, 3001}, {65536, 200}})},
          {"softmax.group", softmaxes},
          {"softmax.held_bytes", softmaxes},
          {"transpose.group", transposes},
          {"transpose.turns", transposes},
          tiling_study(device)};
}

std::string_view family_of(const Operation& row) {
  if (has_item("softmax log_softmax", row.name)) return "softmax";
  if (has_item("transpose matrix_transpose", row.name)) return "transpose";
  if (row.is_elementwise()) return "elementwise";
  return row.run_fused != nullptr ? "reduce" : row.name;
}

}  // namespace

std::vector<Study> studies_for(const Device& device) {
  return ops::is_cpu(device) ? cpu_studies(device) : gpu_studies(device);
}

bool concerns(const Study& study, std::string_view operation_name) {
  return study.name.substr(0, study.name.find('.')) == family_of(operation(operation_name));
}

}  // namespace stoker::bench
