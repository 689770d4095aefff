#include <cmath>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

constexpr const char* read_tile_cuda = R"(
struct alignas(64) Map { char bytes[128]; };

// Reads the tile of 2 rows of 4 floats whose first element is at (row, column).
extern "C" __global__ void read_tile(const __grid_constant__ Map map, int row, int column,
                                     float* out) {
  __shared__ alignas(128) float tile[8];
  __shared__ unsigned long long barrier;
  const unsigned to = __cvta_generic_to_shared(tile), done = __cvta_generic_to_shared(&barrier);
  asm volatile(
      "{ .reg .pred arrived;\n"
      "mbarrier.init.shared.b64 [%0], 1;\n"
      "fence.proxy.async;\n"
      "mbarrier.arrive.expect_tx.shared.b64 _, [%0], 32;\n"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%1], [%2, {%3, %4}], [%0];\n"
      "again: mbarrier.try_wait.parity.shared.b64 arrived, [%0], 0;\n"
      "@!arrived bra again; }" ::"r"(done), "r"(to), "l"(&map), "r"(column), "r"(row) : "memory");
  for (int i = 0; i < 8; ++i) out[i] = tile[i];
})";

TEST_P(Conformance, ATensorMapReadsTilesAndFillsBeyondTheEdge) {
  // Two rows of six, stored eight apart.
  constexpr double fine = 1 + 0x1p-20;
  const sk::Array data =
      array_of(device, {1, 2, 3, 4, 5, 6, -1, -1, 7, 8, 9, 10, fine, 12, -1, -1}, {16});
  sk::TensorLayout layout{.shape = {6, 2}, .strides = {32}, .box = {4, 2}};
  if (!device.properties().tensor_maps) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"no tensor maps"},
                           [&] { sk::make_tensor_map(data.buffer(), layout); }));
    return;
  }
  const sk::Kernel kernel =
      sk::build_module(device, {.language = sk::Language::cuda, .code = read_tile_cuda}).kernel();
  const auto tile_at = [&](int row, int column) {
    sk::Array tile = sk::empty(device, {8});
    queue.launch(kernel, {.grid = {1}, .block = {1}}, sk::make_tensor_map(data.buffer(), layout),
                 row, column, tile);
    return tile;
  };
  EXPECT_TRUE(holds(tile_at(0, 0), {1, 2, 3, 4, 7, 8, 9, 10}));
  EXPECT_TRUE(holds(tile_at(1, 4), {fine, 12, 0, 0, 0, 0, 0, 0}));
  const sk::CommandList list = queue.capture([&] { tile_at(0, 0); });
  EXPECT_TRUE(
      refuses({"stored pointer"}, [&] { list.replace(data.buffer(), data.copy().buffer()); }));
  layout.round_to_tf32 = true;
  EXPECT_TRUE(holds(tile_at(1, 4), {1, 12, 0, 0, 0, 0, 0, 0}));
  layout.round_to_tf32 = false;
  layout.nan_fill = true;
  EXPECT_TRUE(holds(tile_at(0, 4), {5, 6, NAN, NAN, fine, 12, NAN, NAN}));
}

TEST_P(Conformance, ABadTensorMapIsRefused) {
  const sk::Buffer data = device.allocate(64);
  const auto map = [&](const sk::TensorLayout& layout) {
    return [&data, layout] { sk::make_tensor_map(data, layout); };
  };
  EXPECT_TRUE(refuses({"leaves the buffer"}, map({.shape = {17}, .box = {4}})));
  EXPECT_TRUE(refuses({"stride"}, map({.shape = {4, 4}, .box = {4, 4}})));
  EXPECT_TRUE(
      refuses({"int32 has no NaN"},
              map({.dtype = sk::DType::int32, .shape = {4}, .box = {4}, .nan_fill = true})));
  EXPECT_TRUE(
      refuses({"TF32"},
              map({.dtype = sk::DType::float16, .shape = {8}, .box = {8}, .round_to_tf32 = true})));
}

}  // namespace
