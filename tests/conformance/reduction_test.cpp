// What tests/differential/ does not reach: large inputs, queues, lists and refusals.

#include <cmath>
#include <cstdint>
#include <limits>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

template <class T>
T only_value(const sk::Array& array) {
  return array.to_vector<T>().at(0);
}

TEST_P(Conformance, LongSumsKeepTheirLowBits) {
  const sk::Array x = sk::ones(device, {100'000'000});
  EXPECT_EQ(only_value<float>(sk::sum(x)), 1e8F);
  // Equal terms round the same way at every step of a plain sum.
  sk::fill(x, 0.1F);
  const auto four_ulps = [](double sum) {
    return [sum](std::size_t) { return 4 * epsilon_of(sk::DType::float32) * sum; };
  };
  EXPECT_TRUE(is_close(sk::sum(x), {1e8 * 0.1F}, four_ulps(1e7)));
  EXPECT_TRUE(is_close(sk::sum(x.reshape({-1, 16}), {.axis = 0}),
                       std::vector<double>(16, 6.25e6 * 0.1F), four_ulps(6.25e5)));
}

TEST_P(Conformance, AVarianceFarFromZeroKeepsItsDigits) {
  std::vector<double> values(1000, 1e6);
  for (std::size_t i = 0; i < values.size(); i += 2) values[i] += 2;
  EXPECT_TRUE(holds(sk::var(array_of(device, values, {1000})), {1}));
}

TEST_P(Conformance, ReductionsFollowNumPyOnNaNAndInfinity) {
  const double inf = std::numeric_limits<double>::infinity();
  const sk::Array some = array_of(device, {1, NAN, 5, 0.1}, {4});
  const sk::Array only = array_of(device, {NAN, NAN, NAN}, {3});
  for (const sk::Array& x : {some, only}) {
    EXPECT_TRUE(holds(sk::min(x), {NAN}));
    EXPECT_TRUE(holds(sk::max(x), {NAN}));
  }
  EXPECT_EQ(only_value<std::int64_t>(sk::argmin(some)), 1);
  EXPECT_EQ(only_value<std::int64_t>(sk::argmin(only)), 0);
  EXPECT_FALSE(only_value<bool>(sk::contains(some, NAN)));
  EXPECT_TRUE(holds(sk::sum(array_of(device, {1, inf, 2}, {3})), {inf}));
  EXPECT_TRUE(holds(sk::sum(array_of(device, {1, inf, -inf}, {3})), {NAN}));
  if (!device.properties().float64) return;
  std::vector<double> extremes(100, 1e308);
  std::fill_n(extremes.begin(), 50, -1e308);
  EXPECT_TRUE(holds(sk::var(sk::asarray(device, extremes)), {inf}));
}

TEST_P(Conformance, ASumSeesOnlyItsView) {
  const sk::Array x = array_of(device, {1, 2, 4, 8}, {4});
  EXPECT_TRUE(holds(sk::sum(x.slice(0, {2, 3})), {4}));
  EXPECT_TRUE(holds(sk::sum(x.slice(0, {.start = 1})), {14}));
}

TEST_P(Conformance, ContainsFindsTheLastOfMoreThan32Bits) {
  const std::size_t size = (std::size_t{1} << 32) + 5;
  if (device.properties().max_allocation < size) GTEST_SKIP() << "the device cannot hold 4 GiB";
  {
    const sk::Array x = sk::zeros(device, {size}, sk::DType::int8);
    EXPECT_FALSE(only_value<bool>(sk::contains(x, 7)));
    sk::fill(x.slice(0, {.start = -1}), 7);
    EXPECT_TRUE(only_value<bool>(sk::contains(x, 7)));
    EXPECT_EQ(only_value<std::int64_t>(sk::argmax(x)), size - 1);
    EXPECT_EQ(only_value<std::int64_t>(sk::flatnonzero(x)), size - 1);
  }
  device.pool().trim(0);
}

TEST_P(Conformance, AFusedReductionTakesAnOutputAQueueAndEventsAndReplays) {
  const sk::Fused dot =
      sk::fuse([](const auto& x, const auto& y) { return sk::sum(x * y, {.axis = 1}); });
  const sk::Array x = sk::zeros(device, {2, 300'000});
  const FencedOutput out(device, {2}, 3);
  const sk::Queue other = device.create_queue();
  const sk::HostEvent gate;
  dot.apply({x + 1, 2}, {.out = out.view(), .queue = other, .wait_for = {gate}});
  EXPECT_FALSE(other.event().done());
  gate.signal();
  EXPECT_TRUE(holds(out.view(), {600'000, 600'000}));
  EXPECT_TRUE(out.is_intact());

  sk::Array total;
  sk::Array found;
  const sk::CommandList list = queue.capture(
      [&] {
        total = dot(x, 1);
        found = sk::contains(x, 2);
      },
      {.unordered = true});
  for (const double value : {2, 3}) {
    sk::fill(x, value);
    queue.submit(list);
    EXPECT_TRUE(holds(total, {300'000 * value, 300'000 * value}));
    EXPECT_EQ(only_value<bool>(found), value == 2);
  }
}

TEST_P(Conformance, AReductionMayWriteOverItsInput) {
  const sk::Array x = sk::ones(device, {2, 300'000});
  const sk::Array last = x.reshape({-1}).slice(0, {.start = -2});
  EXPECT_TRUE(holds(sk::sum(x, {.out = last, .axis = 1}), {300'000, 300'000}));
}

TEST_P(Conformance, ReductionsRefuseBadOperands) {
  const sk::Array x = sk::empty(device, {2, 3});
  EXPECT_TRUE(refuses({"sum", "(2, 3)", "axis 2"}, [&] { sk::sum(x, {.axis = 2}); }));
  EXPECT_TRUE(refuses({"max", "(1, -1)"}, [&] { sk::max(x, {.axis = sk::Axes{1, -1}}); }));
  EXPECT_TRUE(refuses({"std", "(3,)", "(2, 3)"}, [&] { sk::stddev(x, {.out = x, .axis = 0}); }));
  EXPECT_TRUE(refuses({"mean", "int8"}, [&] { sk::mean(x, {.dtype = sk::DType::int8}); }));
  EXPECT_TRUE(refuses({"min", "dtype"}, [&] { sk::min(x, {.dtype = sk::DType::int8}); }));

  sk::Expr many = 0;
  const std::vector<sk::Operand> operands(200, x);
  for (std::size_t i = 0; i < operands.size(); ++i) many += sk::Expr::input(i);
  EXPECT_TRUE(refuses({"200", "limit"}, [&] { sk::Fused(sk::sum(many)).apply(operands); }));
}

}  // namespace
