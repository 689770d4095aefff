#include <cmath>
#include <thread>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

using Binary = double (*)(double, double);

/// `f` of the broadcast elements, rounded to the result's type.
std::vector<double> mapped(const sk::Array& result, const sk::Array& x, const sk::Array& y,
                           Binary f) {
  std::vector<double> values = values_of(x.broadcast_to(result.shape()));
  const std::vector<double> others = values_of(y.broadcast_to(result.shape()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = f(values[i], others[i]);
    if (result.dtype() == sk::DType::float32) values[i] = static_cast<float>(values[i]);
  }
  return values;
}

/// A sum is rounded correctly, so it must match exactly.
testing::AssertionResult adds_exactly(const sk::Array& x, const sk::Array& y,
                                      const sk::Array& out) {
  const std::vector<double> expected = mapped(out, x, y, [](double a, double b) { return a + b; });
  sk::add(x, y, {.out = out});
  return holds(out, expected);
}

std::size_t modules_obtained() {
  const sk::CacheStatistics cache = sk::cache_statistics();
  return cache.builds + cache.disk_hits + cache.memory_hits;
}

TEST_P(Conformance, AddWorksAtEverySizeAndAlignment) {
  // The largest outgrows a CPU's cache, where stores then bypass it.
  const std::size_t uncached =
      device.properties().type == sk::DeviceType::cpu
          ? std::clamp<std::size_t>(device.properties().cache_size / 10, 1 << 20, 1 << 23) + 5
          : 70'001;
  for (const std::size_t size :
       std::vector<std::size_t>{0, 1, 3, 4, 5, 15, 16, 17, 1023, 1025, 16385, uncached}) {
    for (const std::ptrdiff_t margin : {16, 1}) {
      const FencedOutput out(device, {size}, margin);
      const sk::Array x = random_array(device, {size + margin}).slice(0, {.start = margin});
      EXPECT_TRUE(adds_exactly(x, random_array(device, {size}), out.view()));
      EXPECT_TRUE(out.is_intact());
    }
  }
}

TEST_P(Conformance, AddBroadcastsAndFollowsViews) {
  const sk::Array matrix = random_array(device, {37, 21});
  const sk::Array cube =
      random_array(device, {21, 3, 74}).transpose({1, 2, 0}).slice(1, {.step = -2});
  const FencedOutput padded(device, {37, 21}, 4);
  EXPECT_TRUE(adds_exactly(matrix, random_array(device, {21}), padded.view()));
  EXPECT_TRUE(padded.is_intact());
  EXPECT_TRUE(adds_exactly(cube, matrix, sk::empty(device, {3, 37, 21})));
  const FencedOutput spaced(device, {21, 74}, 1);
  EXPECT_TRUE(adds_exactly(matrix, random_array(device, {}),
                           spaced.view().slice(1, {.step = 2}).transpose()));
  EXPECT_TRUE(spaced.is_intact());
  EXPECT_EQ((sk::empty(device, {0, 1}) + random_array(device, {5})).shape(), (sk::Shape{0, 5}));
  EXPECT_EQ((random_array(device, {}) + random_array(device, {})).shape(), sk::Shape{});
}

TEST_P(Conformance, AddReadsOperandsBeforeWritingOverThem) {
  const sk::Array x = random_array(device, {100'000});
  EXPECT_TRUE(adds_exactly(x, x, x));
  const sk::Array tail = x.slice(0, {.start = 1});
  EXPECT_TRUE(adds_exactly(tail, x.slice(0, {.stop = -1}), tail));
  const sk::Array square = random_array(device, {200, 200});
  EXPECT_TRUE(adds_exactly(square, square.slice(0, {0, 1}), square));
}

TEST_P(Conformance, ArraysPromoteAndScalarsDoNot) {
  const sk::Array narrow = array_of(device, {1, 2}, {2});
  EXPECT_EQ((narrow + 0.1).dtype(), sk::DType::float32);
  EXPECT_TRUE(holds(narrow + 0.1, {1 + 0.1F, 2 + 0.1F}));
  if (!device.properties().float64) GTEST_SKIP() << "the device has no float64";
  const sk::Array wide = array_of(device, {0x1p-40, 0.1}, {2}, sk::DType::float64);
  EXPECT_TRUE(holds(narrow + wide, {1 + 0x1p-40, 2.1}));
  EXPECT_TRUE(adds_exactly(narrow, wide, sk::empty(device, {2})));
  // Scalars combine in float64 even where they end up as float32.
  const auto scaled = sk::fuse([](const auto& x, const auto& s) { return x * (s * s / 1e60); });
  EXPECT_TRUE(holds(scaled(narrow, 2e30), {4, 8}));
}

TEST_P(Conformance, ANewScalarNeedsNoNewKernel) {
  sk::Array sum = array_of(device, {0, 1}, {2}) + 0;
  const std::size_t before = modules_obtained();
  for (int step = 1; step <= 100; ++step) sum = sum + step;
  EXPECT_EQ(modules_obtained(), before);
  EXPECT_TRUE(holds(sum, {5050, 5051}));
}

TEST_P(Conformance, FuseMakesOneKernel) {
  const auto damp = sk::fuse([](const auto& x, const auto& w) { return sk::exp(-x * x) * w + 1; });
  const sk::Array x = random_array(device, {1001});
  const sk::Array w = random_array(device, {1001});
  sk::Array y;
  const sk::CommandList list = queue.capture([&] { y = damp(x, w); });
  EXPECT_EQ(list.launch_count(), 1);
  queue.submit(list);
  const auto expected =
      mapped(y, x, w, [](double a, double b) { return std::exp(-a * a) * b + 1; });
  const std::vector<double> weights = values_of(w);
  EXPECT_TRUE(is_close(
      y, expected, [&](auto i) { return 5 * epsilon_of(y.dtype()) * (1 + std::abs(weights[i])); }));
}

TEST_P(Conformance, AnExprBuiltAtRunTimeSharesItsNodes) {
  // Written out as a tree it would have 2^60 leaves.
  sk::Expr doubled = sk::Expr::input(1);
  for (int step = 0; step < 60; ++step)
    doubled = sk::Expr(sk::operation("add"), {doubled, doubled});
  const sk::Fused fused(doubled);
  const sk::Array unused = sk::empty(device, {7});
  const sk::Array x = array_of(device, {1, -3}, {2});
  std::array<sk::Array, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (sk::Array& result : results) threads.emplace_back([&] { result = fused(unused, x); });
  }
  for (const sk::Array& result : results) EXPECT_TRUE(holds(result, {0x1p60, -0x3p60}));
}

TEST_P(Conformance, AnExprWithTooManyInputsNamesTheLimit) {
  sk::Expr sum = sk::Expr::input(0);
  for (std::size_t input = 1; input < 200; ++input) sum = sum + sk::Expr::input(input);
  const sk::Array x = random_array(device, {4});
  EXPECT_TRUE(refuses({"200 arrays", "1024"},
                      [&] { sk::Fused(sum).apply(std::vector<sk::Operand>(200, x)); }));
}

TEST_P(Conformance, AnOperationUsesItsQueueAndWaitsForItsEvents) {
  const sk::Queue other = device.create_queue();
  const sk::Array x = array_of(device, {1, 2}, {2});
  const sk::HostEvent start;
  const sk::Array y = sk::add(x, x, {.queue = other, .wait_for = {start}});
  queue.wait();
  EXPECT_FALSE(other.event().done());
  start.signal();
  EXPECT_TRUE(holds(y, {2, 4}));
}

TEST_P(Conformance, ElementwiseOperationsRefuseBadOperands) {
  const sk::Array x = sk::empty(device, {2, 3});
  const sk::Array whole = sk::empty(device, {2, 3}, sk::DType::int32);
  EXPECT_TRUE(refuses({"add", "(2, 3)", "(2,)"}, [&] { x + sk::empty(device, {2}); }));
  EXPECT_TRUE(refuses({"(2, 3)", "(3,)"}, [&] { sk::add(x, x, {.out = sk::empty(device, {3})}); }));
  EXPECT_TRUE(refuses({"float32", "int32"}, [&] { sk::add(x, x, {.out = whole}); }));
  EXPECT_TRUE(refuses(
      {"repeats"}, [&] { sk::add(x, x, {.out = sk::empty(device, {3}).broadcast_to({2, 3})}); }));
  EXPECT_TRUE(refuses({"null"}, [&] { x + sk::Array(); }));
  EXPECT_TRUE(refuses({"bitwise_and", "float32 with int32"}, [&] { x & whole; }));
  for (const sk::Device& other : sk::devices()) {
    if (other == device) continue;
    EXPECT_TRUE(refuses({device.id(), other.id()}, [&] { x + sk::empty(other, {1}); }));
  }
}

}  // namespace
