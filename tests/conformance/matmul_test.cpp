#include <algorithm>
#include <array>
#include <cmath>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

struct ExactProduct {
  sk::Shape shape;
  std::vector<double> values;
  std::vector<double> magnitudes;  ///< The sum of |a| |b| for each.
  std::size_t k = 0;
};

/// For operands with two or more axes, and a batch of this shape.
ExactProduct exact_product(const sk::Array& a, const sk::Array& b, const sk::Shape& batch = {}) {
  const std::size_t m = a.shape()[a.rank() - 2];
  const std::size_t k = a.shape()[a.rank() - 1];
  const std::size_t n = b.shape()[b.rank() - 1];
  const auto batch_of = [&](std::size_t rows, std::size_t columns) {
    sk::Shape shape = batch;
    shape.push_back(rows);
    shape.push_back(columns);
    return shape;
  };
  const std::vector<double> left = values_of(a.broadcast_to(batch_of(m, k)));
  const std::vector<double> right = values_of(b.broadcast_to(batch_of(k, n)));
  ExactProduct product{batch_of(m, n), {}, {}, k};
  for (std::size_t row = 0; row < left.size() / k; ++row) {
    for (std::size_t column = 0; column < n; ++column) {
      long double sum = 0;
      double magnitude = 0;
      for (std::size_t i = 0; i < k; ++i) {
        const long double term =
            static_cast<long double>(left[row * k + i]) * right[(row / m * k + i) * n + column];
        sum += term;
        magnitude += std::abs(static_cast<double>(term));
      }
      product.values.push_back(static_cast<double>(sum));
      product.magnitudes.push_back(magnitude);
    }
  }
  return product;
}

/// The error over sum |a| |b| may be the greater of sqrt(k) and 8 roundings.
testing::AssertionResult is_product(const sk::Array& c, const ExactProduct& exact) {
  const double roundings = std::max(std::sqrt(static_cast<double>(exact.k)), 8.0);
  return is_close(c, exact.values,
                  [&](std::size_t i) {
                    return roundings * epsilon_of(c.dtype()) / 2 * exact.magnitudes[i];
                  })
         << ", with k = " << exact.k;
}

testing::AssertionResult multiplies(const sk::Array& a, const sk::Array& b,
                                    const sk::Array& out = {}, const sk::Shape& batch = {}) {
  const ExactProduct exact = exact_product(a, b, batch);
  const sk::Array c = sk::matmul(a, b, {.out = out});
  if (c.shape() != exact.shape)
    return testing::AssertionFailure() << "shape " << to_string(c.shape());
  return is_product(c, exact);
}

using Sizes = std::array<std::size_t, 3>;

TEST_P(Conformance, MatmulIsRightAtTileEdges) {
  for (const auto& [m, k, n] : std::vector<Sizes>{{1, 1, 1},
                                                  {2, 3, 2},
                                                  {6, 7, 16},
                                                  {11, 15, 31},
                                                  {12, 16, 32},
                                                  {13, 17, 33},
                                                  {63, 511, 65},
                                                  {64, 512, 64},
                                                  {65, 513, 63},
                                                  {127, 9, 129},
                                                  {128, 8, 256},
                                                  {129, 33, 257},
                                                  {25, 1100, 530}}) {
    // The output starts as NaN, so reading it shows too.
    const FencedOutput out(device, {m, n}, 1);
    EXPECT_TRUE(multiplies(random_array(device, {m, k}), random_array(device, {k, n}), out.view()));
    EXPECT_TRUE(out.is_intact());
  }
}

TEST_P(Conformance, MatmulIsRightWithEnoughWorkForTheLargestTiles) {
  // A batch that runs backwards keeps a vendor's library out of it. Each compute unit gets two
  // tiles of 128 x 128.
  const std::size_t batch = 2 * std::size_t{device.properties().compute_units};
  for (const auto& [m, k, n] : std::vector<Sizes>{{128, 36, 124}, {127, 35, 125}}) {
    EXPECT_TRUE(multiplies(random_array(device, {batch, m, k}).slice(0, {.step = -1}),
                           random_array(device, {batch, k, n}), {}, {batch}));
  }
}

TEST_P(Conformance, MatmulTakesViews) {
  const sk::Array a = random_array(device, {45, 70});
  const sk::Array b = random_array(device, {70, 50});
  EXPECT_TRUE(multiplies(b.transpose(), a.transpose()));
  EXPECT_TRUE(
      multiplies(a.slice(1, {.start = 1}), b.slice(0, {.stop = -1}).slice(1, {.start = 3})));
  EXPECT_TRUE(multiplies(a.slice(1, {.step = -2}), b.slice(0, {.step = 2}).slice(1, {.step = -1})));
  EXPECT_TRUE(multiplies(a.slice(0, {0, 1}).broadcast_to({20, 70}), b));
  EXPECT_TRUE(multiplies(a, b, sk::empty(device, {50, 45}).transpose()));
}

TEST_P(Conformance, MatmulTakesAFewLongDotProducts) {
  const sk::Array a = random_array(device, {5, 1003});
  const sk::Array b = random_array(device, {7, 1003}).transpose();
  const FencedOutput out(device, {5, 7}, 3);
  EXPECT_TRUE(multiplies(a, b, out.view()));
  EXPECT_TRUE(out.is_intact());
  const sk::Array bias = random_array(device, {7});
  const sk::Array gap = sk::matmul(a, b, {.bias = bias}) - bias - out.view();
  EXPECT_LT(values_of(sk::max(sk::abs(gap)))[0], 1e-4);
}

TEST_P(Conformance, MatmulIgnoresWhatLiesBetweenNarrowRows) {
  const sk::Array b = sk::full(device, {700, 5}, NAN, sk::DType::float32).slice(1, {0, 3});
  sk::copy(random_array(device, {700, 3}), {.out = b});
  EXPECT_TRUE(multiplies(random_array(device, {700, 3}).transpose(), b));
  EXPECT_TRUE(multiplies(random_array(device, {37, 700}), b));
}

TEST_P(Conformance, MatmulTakesVectors) {
  for (const auto& [rows, columns] :
       std::vector<std::array<std::size_t, 2>>{{37, 70}, {4100, 9}, {3, 4100}}) {
    const sk::Array matrix = random_array(device, {rows, columns});
    const sk::Array right = random_array(device, {columns, 2}).slice(1, {0, 1});
    const sk::Array left = random_array(device, {1, rows});
    const FencedOutput out(device, {rows, 1}, 1);
    EXPECT_TRUE(multiplies(matrix, right, out.view()));
    EXPECT_TRUE(out.is_intact());
    EXPECT_TRUE(multiplies(left, matrix));
    EXPECT_TRUE(multiplies(matrix.transpose(), left.transpose()));
  }
  const sk::Array vector = array_of(device, {1, 2}, {2});
  const sk::Array matrix = array_of(device, {1, 2, 3, 4}, {2, 2});
  EXPECT_TRUE(holds(sk::matmul(matrix, vector), {5, 11}));
  EXPECT_TRUE(holds(sk::matmul(vector, matrix), {7, 10}));
  EXPECT_TRUE(holds(sk::matmul(vector, vector), {5}));
  EXPECT_EQ(sk::matmul(vector, matrix).shape(), sk::Shape{2});
  EXPECT_EQ(sk::matmul(vector, vector).shape(), sk::Shape{});
}

TEST_P(Conformance, MatmulBroadcastsBatches) {
  const auto check = [&](const sk::Shape& a, const sk::Shape& b, const sk::Shape& batch) {
    EXPECT_TRUE(multiplies(random_array(device, a), random_array(device, b), {}, batch));
  };
  check({70'000, 2, 2}, {70'000, 2, 2}, {70'000});
  check({3, 13, 17}, {17, 33}, {3});
  check({5, 1, 17}, {17, 33}, {5});
  check({13, 17}, {2, 3, 17, 33}, {2, 3});
  check({3, 1, 13, 17}, {4, 17, 33}, {3, 4});
  check({3, 13, 17}, {3, 17, 1}, {3});
  const sk::Array stack = array_of(device, {1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  const sk::Array vector = array_of(device, {1, 10}, {2});
  EXPECT_TRUE(holds(sk::matmul(stack, vector), {21, 43, 65, 87}));
  EXPECT_TRUE(holds(sk::matmul(vector, stack), {31, 42, 75, 86}));
}

TEST_P(Conformance, MatmulOverNothingIsZeroOrEmpty) {
  const FencedOutput out(device, {2, 2}, 1);
  sk::matmul(sk::empty(device, {2, 0}), sk::empty(device, {0, 2}), {.out = out.view()});
  EXPECT_TRUE(holds(out.view(), {0, 0, 0, 0}));
  EXPECT_TRUE(out.is_intact());
  EXPECT_EQ(sk::matmul(sk::empty(device, {0, 3}), sk::empty(device, {3, 2})).shape(),
            (sk::Shape{0, 2}));
}

TEST_P(Conformance, MatmulCarriesNanAndInfinityOnlyWhereArithmeticDoes) {
  std::vector<double> a = values_of(random_array(device, {13, 17}));
  std::vector<double> b = values_of(random_array(device, {17, 33}));
  a[17] = std::nan("");
  a.back() = HUGE_VAL;
  b[32] = -HUGE_VAL;
  EXPECT_TRUE(multiplies(array_of(device, a, {13, 17}), array_of(device, b, {17, 33})));
}

TEST_P(Conformance, MatmulMayWriteOverAnOperand) {
  const sk::Array a = random_array(device, {64, 64});
  EXPECT_TRUE(multiplies(a, a, a));
}

TEST_P(Conformance, MatmulKeepsFloat64) {
  if (!device.properties().float64) GTEST_SKIP() << "the device has no float64";
  const sk::Array a = random_array(device, {65, 530}, sk::DType::float64);
  const sk::Array b = random_array(device, {530, 131}, sk::DType::float64);
  EXPECT_TRUE(multiplies(a, b));
  EXPECT_TRUE(multiplies(a, b.slice(1, {0, 1})));
  EXPECT_TRUE(multiplies(a.slice(1, {.step = -1}), b));
  const sk::Array narrow = random_array(device, {65, 530});
  EXPECT_EQ(sk::matmul(narrow, b).dtype(), sk::DType::float64);
  EXPECT_TRUE(multiplies(narrow, b));
  const sk::Array close = array_of(device, {1 + 0x1p-40, 1, 1, 1 + 0x1p-40}, {2, 2}, a.dtype());
  const sk::Array signs = array_of(device, {1, 1, -1, 1}, {2, 2}, a.dtype());
  EXPECT_TRUE(holds(sk::matmul(close, signs), {0x1p-40, 2 + 0x1p-40, -0x1p-40, 2 + 0x1p-40}));
}

/// How these paths order their sums is not Stoker's to say, or has a contract of its own.
bool takes_portable_path(const sk::Array& a, const sk::Array& b) {
  return sk::matmul_path(a, b) != "vendor" && !sk::matmul_path(a, b).starts_with("hopper");
}

TEST_P(Conformance, MatmulWithAVectorKeepsTheLowBitsOfEqualTerms) {
  const std::size_t k = 1 << 20;
  const sk::Array tenths = sk::full(device, {k}, 0.1F);
  const sk::Array ones = sk::ones(device, {k, 2});
  if (!takes_portable_path(tenths, ones)) GTEST_SKIP() << "a vendor's library takes it";
  const std::vector<double> sums(2, double{0.1F} * k);
  const auto allowed = [&](std::size_t) { return std::sqrt(k) / 4 * 0x1p-23 * sums[0]; };
  EXPECT_TRUE(is_close(sk::matmul(tenths, ones), sums, allowed));
  EXPECT_TRUE(is_close(sk::matmul(ones.reshape({2, k}), tenths), sums, allowed));
}

TEST_P(Conformance, MatmulGoesOnCountingPast24Bits) {
  // The first term stands for 2^24 ones, which would take long to multiply. Zeros fill its chain.
  const std::size_t k = 19'968;
  const sk::Array a = sk::ones(device, {9, k});
  const sk::Array b = sk::ones(device, {k, 9});
  if (!takes_portable_path(a, b)) GTEST_SKIP() << "a vendor's library takes it";
  sk::clear(a.slice(1, {.stop = 8192}));
  sk::fill(a.at(0, 1), 1 << 24);
  const double sum = 0x1p24 + k - 8192;
  EXPECT_TRUE(holds(sk::matmul(a.at(0), b), std::vector(9, sum)));
  const sk::Array c = sk::matmul(a, b);
  EXPECT_TRUE(holds(c, std::vector(81, sum)));
  EXPECT_TRUE(holds(sk::matmul(a, b, {.out = c, .alpha = 2, .beta = 2}), std::vector(81, 4 * sum)));
}

TEST_P(Conformance, MatmulNamesItsPath) {
  const sk::Array halves = sk::empty(device, {301, 301}, sk::DType::float16);
  EXPECT_NE(sk::matmul_path(halves, halves), "none");
  const bool cpu = device.properties().type == sk::DeviceType::cpu;
  const auto path = [&](const sk::Shape& a, const sk::Shape& b) {
    return sk::matmul_path(sk::empty(device, a).slice(0, {.step = -1}), sk::empty(device, b));
  };
  EXPECT_EQ(path({2, 64, 64}, {2, 64, 64}), cpu ? "cpu_packed" : "tiled");
  EXPECT_EQ(path({2, 64, 64}, {2, 64, 1}), cpu ? "cpu_vector" : "dot");
  EXPECT_EQ(path({2, 0}, {0, 2}), "none");
}

TEST_P(Conformance, MatmulRefusesBadShapes) {
  const sk::Array a = sk::empty(device, {2, 3});
  EXPECT_TRUE(refuses({"matmul", "(2, 3)", "3 columns", "2 rows"}, [&] { sk::matmul(a, a); }));
  EXPECT_TRUE(refuses({"()", "one axis"}, [&] { sk::matmul(a, sk::empty(device, {})); }));
  EXPECT_TRUE(refuses({"broadcast"}, [&] {
    sk::matmul(sk::empty(device, {2, 1, 1}), sk::empty(device, {3, 1, 1}));
  }));
  EXPECT_TRUE(refuses({"(2, 2)", "(2, 3)"}, [&] { sk::matmul(a, a.transpose(), {.out = a}); }));
}

TEST_P(Conformance, CapturedMatmulAndSoftmaxReplayOnNewData) {
  const sk::Array a = random_array(device, {35, 64});
  const sk::Array b = random_array(device, {64, 1000});
  sk::Array p;
  const sk::CommandList step = queue.capture([&] { p = sk::softmax(sk::matmul(a, b)); });
  for (int round = 0; round < 3; ++round) {
    sk::copy(random_array(device, a.shape()), {.out = a});
    queue.submit(step);
    const sk::Array product = sk::matmul(a, b);
    EXPECT_TRUE(is_product(product, exact_product(a, b)));
    EXPECT_TRUE(holds(p, values_of(sk::softmax(product))));
  }
}

TEST_P(Conformance, CapturedArrayOperationsOrderTheirOwnStepsInAnUnorderedList) {
  // The product goes through a temporary, and the row is long enough to be read twice.
  const sk::Array a = random_array(device, {64, 64});
  const sk::Array row = random_array(device, {1, 100'000});
  const ExactProduct square = exact_product(a, a);
  sk::Array p;
  const auto record = [&] {
    sk::matmul(a, a, {.out = a});
    p = sk::softmax(row);
  };
  queue.submit(queue.capture(record, {.unordered = true}));
  EXPECT_TRUE(is_product(a, square));
  EXPECT_TRUE(holds(p, values_of(sk::softmax(row))));
}

TEST_P(Conformance, MatmulNeedsNoMemoryBeyondItsArrays) {
  const sk::Array a = random_array(device, {200, 300});
  const sk::Array c = sk::empty(device, {200, 200});
  const sk::Queue fresh = device.create_queue();
  const ExactProduct exact = exact_product(a, a.transpose());
  const sk::Pool pool = device.pool();
  pool.trim();
  pool.set_cap(pool.statistics().used_bytes);
  EXPECT_NO_THROW(sk::matmul(a, a.transpose(), {.out = c, .queue = fresh}));
  pool.set_cap(SIZE_MAX);
  EXPECT_TRUE(is_product(c, exact));
}

TEST_P(Conformance, CapturedArrayOperationsFollowAReplacedBuffer) {
  const auto work = [](const sk::Array& x) {
    const sk::Array rest = x.slice(0, {.start = 1});
    return sk::matmul(sk::softmax(rest), (rest + rest).reshape({1000, -1}));
  };
  const sk::Array first = random_array(device, {33, 1000});
  const sk::Array second = random_array(device, {33, 1000});
  sk::Array result;
  const sk::CommandList list = queue.capture([&] { result = work(first); });
  queue.submit(list);
  EXPECT_TRUE(holds(result, values_of(work(first))));

  const sk::Array moved = sk::empty(device, result.shape());
  list.replace(first.buffer(), second.buffer());
  list.replace(result.buffer(), moved.buffer());
  queue.submit(list);
  EXPECT_TRUE(holds(moved, values_of(work(second))));
  EXPECT_TRUE(holds(result, values_of(work(first))));
}

}  // namespace
