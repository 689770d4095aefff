#include <algorithm>
#include <cmath>
#include <limits>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

/// Each element must be within (8 + max - x) ulps: the rounding of x - max grows through exp, and
/// exp, the sum and the scaling add a few. Results below the normal range may be flushed.
testing::AssertionResult is_softmax_of(const std::vector<double>& x, const sk::Array& y,
                                       std::size_t axis) {
  const std::size_t length = y.shape()[axis];
  std::size_t step = 1;
  for (std::size_t inner = axis + 1; inner < y.rank(); ++inner) step *= y.shape()[inner];
  std::vector<double> expected(x.size());
  std::vector<double> allowed(x.size());
  for (std::size_t row = 0; row * length < x.size(); ++row) {
    const std::size_t first = row / step * step * length + row % step;
    const std::size_t end = first + length * step;
    double maximum = -std::numeric_limits<double>::infinity();
    long double sum = 0;
    for (std::size_t i = first; i < end; i += step) maximum = std::max(maximum, x[i]);
    for (std::size_t i = first; i < end; i += step) sum += expected[i] = std::exp(x[i] - maximum);
    for (std::size_t i = first; i < end; i += step) {
      expected[i] = static_cast<double>(expected[i] / sum);
      const double ulps = 8 + std::min(maximum - x[i], 1000.0);
      allowed[i] = ulps * epsilon_of(y.dtype()) * expected[i] + std::numeric_limits<float>::min();
    }
  }
  return is_close(y, expected, [&](std::size_t i) { return allowed[i]; });
}

testing::AssertionResult softmax_matches(const sk::Array& x, int axis, const sk::Array& out = {}) {
  const std::vector<double> values = values_of(x);
  const sk::Array y = sk::softmax(x, {.out = out, .axis = axis});
  if (y.shape() != x.shape())
    return testing::AssertionFailure() << "shape " << to_string(y.shape());
  return is_softmax_of(values, y, axis < 0 ? axis + x.rank() : axis);
}

TEST_P(Conformance, SoftmaxTakesRowsOfAnyLength) {
  for (const std::size_t length : {1, 4, 15, 16, 17, 1000, 6272, 32768, 50257, 131072, 262143}) {
    const std::size_t rows = length > 1000 ? 3 : 35;
    const FencedOutput out(device, {rows, length}, 4);
    EXPECT_TRUE(softmax_matches(random_array(device, {rows, length}), -1, out.view()));
    EXPECT_TRUE(out.is_intact());
  }
}

TEST_P(Conformance, SoftmaxStreamsRowsThatOutgrowACpusCache) {
  constexpr std::size_t length = 1031;
  const std::size_t cache =
      std::clamp<std::size_t>(device.properties().cache_size, 12 << 20, 64 << 20);
  const std::size_t rows = cache / (2 * length * sizeof(float));
  const FencedOutput out(device, {rows, length}, 4);
  EXPECT_TRUE(softmax_matches(random_array(device, {rows, length}), -1, out.view()));
  EXPECT_TRUE(out.is_intact());
}

TEST_P(Conformance, SoftmaxTakesAFewLongColumns) {
  EXPECT_TRUE(softmax_matches(random_array(device, {2, 9001, 37}), 1));
}

TEST_P(Conformance, SoftmaxTakesMillionsOfRows) {
  EXPECT_TRUE(softmax_matches(random_array(device, {3'000'000, 4}), 1));
}

TEST_P(Conformance, SoftmaxSumsLongRowsAccurately) {
  EXPECT_TRUE(softmax_matches(random_array(device, {2, 1 << 20}), 1));
  // Equal terms round the same way at every step of a plain sum.
  for (const std::size_t length : {32768, 5'000'000}) {
    std::vector<double> values(length, -0.1);
    values[length / 3] = 0;
    EXPECT_TRUE(softmax_matches(array_of(device, values, {length}), 0));
  }
}

TEST_P(Conformance, SoftmaxTakesExtremeRows) {
  const double inf = std::numeric_limits<double>::infinity();
  for (const std::size_t length : {4, 1000, 100'000}) {
    const std::vector<double> normal = values_of(random_array(device, {length}));
    const auto middle = static_cast<std::ptrdiff_t>(length / 2);
    std::vector<std::vector<double>> rows(8, normal);
    for (double& value : rows[0]) value -= 2000;
    std::fill(rows[1].begin(), rows[1].begin() + middle, -inf);
    rows[2].back() = 1e30;
    std::ranges::fill(rows[3], std::numeric_limits<float>::lowest());
    rows[4] = rows[3];
    rows[4][1] = std::numeric_limits<float>::max();
    // These three give NaN.
    std::ranges::fill(rows[5], -inf);
    rows[6][1] = inf;
    rows[7][middle] = NAN;
    for (const std::vector<double>& row : rows) {
      const sk::Array x = array_of(device, row, {1, length});
      EXPECT_TRUE(softmax_matches(x.broadcast_to({length == 4 ? 20 : 1, length}), 1));
    }
  }
}

TEST_P(Conformance, SoftmaxTakesAnyAxisAndView) {
  const sk::Array cube = random_array(device, {5, 30, 21});
  EXPECT_TRUE(softmax_matches(cube, 0));
  EXPECT_TRUE(softmax_matches(cube, -2));
  EXPECT_TRUE(softmax_matches(random_array(device, {7, 20'001}), 0));
  const sk::Array matrix = random_array(device, {9, 1001});
  EXPECT_TRUE(softmax_matches(matrix.slice(1, {.start = 1}), 1));
  EXPECT_TRUE(softmax_matches(matrix.slice(1, {.step = -3}), 1));
  EXPECT_TRUE(softmax_matches(sk::empty(device, {0, 5}), 1));
  EXPECT_TRUE(softmax_matches(sk::empty(device, {5, 0}), 1));
}

TEST_P(Conformance, SoftmaxWritesColumnsOfHalvesAtAnOddOffset) {
  const sk::Array x = sk::ones(device, {8, 64}, sk::DType::float16);
  const sk::Array out = sk::empty(device, {513}, x.dtype()).slice(0, {.start = 1}).reshape({8, 64});
  sk::softmax(x, {.out = out, .axis = 0});
  EXPECT_TRUE(holds(sk::astype(out, sk::DType::float32), std::vector<double>(512, 0.125)));
}

TEST_P(Conformance, SoftmaxMayWriteOverItsInput) {
  for (const std::size_t length : {1000, 100'000}) {
    const sk::Array x = random_array(device, {1, length});
    EXPECT_TRUE(softmax_matches(x, 1, x));
  }
  const sk::Array x = random_array(device, {50, 1000});
  EXPECT_TRUE(softmax_matches(x.slice(0, {.stop = -1}), 1, x.slice(0, {.start = 1})));
}

TEST_P(Conformance, SoftmaxKeepsFloat64) {
  if (!device.properties().float64) GTEST_SKIP() << "the device has no float64";
  EXPECT_TRUE(softmax_matches(random_array(device, {9, 1000}, sk::DType::float64), 1));
  EXPECT_TRUE(softmax_matches(random_array(device, {100'001}, sk::DType::float64), 0));
}

TEST_P(Conformance, SoftmaxRefusesBadOperands) {
  const sk::Array x = sk::empty(device, {2, 3});
  EXPECT_TRUE(refuses({"softmax", "axis -3"}, [&] { sk::softmax(x, {.axis = -3}); }));
  EXPECT_TRUE(refuses({"softmax", "()"}, [&] { sk::softmax(sk::empty(device, {})); }));
  EXPECT_TRUE(refuses({"(2, 3)", "(3, 2)"}, [&] { sk::softmax(x, {.out = x.transpose()}); }));
  EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"softmax", "int8"},
                         [&] { sk::softmax(sk::empty(device, {2}, sk::DType::int8)); }));
}

}  // namespace
