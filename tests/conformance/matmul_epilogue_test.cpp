// Matmul's types, epilogue and prepared operands.

#include <algorithm>
#include <cmath>
#include <random>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

using sk::DType;

/// Whole numbers from -3 to 3, whose products and sums every path computes exactly.
sk::Array small_numbers(const sk::Device& device, const sk::Shape& shape,
                        DType dtype = DType::float32) {
  static unsigned seed = 0;
  std::mt19937 random(++seed);
  std::vector<float> values(sk::empty(device, shape, DType::uint8).size());
  for (float& value : values) value = static_cast<float>(random() % 7) - 3;
  return sk::astype(sk::asarray(device, values, shape), dtype);
}

std::vector<double> numbers_in(const sk::Array& x) {
  return values_of(x.dtype() == DType::float32 ? x : sk::astype(x, DType::float32));
}

/// For two matrices of such numbers.
std::vector<double> whole_product(const sk::Array& a, const sk::Array& b) {
  const std::vector<double> left = numbers_in(a);
  const std::vector<double> right = numbers_in(b);
  const std::size_t k = b.shape()[0];
  const std::size_t n = b.shape()[1];
  std::vector<double> c(a.shape()[0] * n);
  for (std::size_t i = 0; i < left.size(); ++i) {
    double* const row = &c[i / k * n];
    const double* const factors = &right[i % k * n];
    for (std::size_t j = 0; j < n; ++j) row[j] += left[i] * factors[j];
  }
  return c;
}

double activated(sk::Activation activation, double x) {
  switch (activation) {
    case sk::Activation::relu: return x < 0 ? 0 : x;
    case sk::Activation::gelu: return x * std::erfc(-x / std::sqrt(2.0)) / 2;
    case sk::Activation::sigmoid: return 1 / (1 + std::exp(-x));
    case sk::Activation::tanh: return std::tanh(x);
    default: return x;
  }
}

/// What the epilogue makes of `sums` and an output that is yet to be written.
std::vector<double> finished(std::vector<double> sums, const sk::Array& out, double alpha,
                             double beta, const sk::Array& bias, sk::Activation activation = {}) {
  const std::vector<double> old = numbers_in(out);
  const std::vector<double> added =
      bias.is_null() ? old : numbers_in(bias.broadcast_to(out.shape()));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = activated(activation, alpha * sums[i] + (beta != 0 ? beta * old[i] : 0) +
                                        (bias.is_null() ? 0 : added[i]));
  }
  return sums;
}

/// Whether the array holds these numbers, each rounded once to its type.
testing::AssertionResult holds_rounded(const sk::Array& c, const std::vector<double>& exact) {
  const sk::Array rounded = sk::astype(array_of(c.device(), exact, c.shape()), c.dtype());
  return holds(sk::astype(c, DType::float32), numbers_in(rounded));
}

struct Extents {
  std::size_t m;
  std::size_t k;
  std::size_t n;
};

/// A matrix whose sums wait between blocks of K, and a vector on each side.
constexpr std::array<Extents, 3> each_kernel{{{37, 530, 45}, {37, 70, 1}, {1, 70, 45}}};

TEST_P(Conformance, MatmulSumsHalvesInFloat32) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    // A sum of ones in either type would stop at 2048 or before.
    const sk::Array ones =
        sk::astype(array_of(device, std::vector<double>(9 * 4096UL, 1), {9, 4096}), dtype);
    const sk::Array c = sk::matmul(ones, ones.transpose());
    EXPECT_EQ(c.dtype(), dtype);
    EXPECT_TRUE(holds_rounded(c, std::vector<double>(81, 4096)));
  }
  for (const auto [m, k, n] : each_kernel) {
    const sk::Array a = small_numbers(device, {m, k}, DType::bfloat16);
    const sk::Array b = small_numbers(device, {k, n}, DType::bfloat16);
    EXPECT_TRUE(holds(sk::matmul(a, b, {.dtype = DType::float32}), whole_product(a, b)));
  }
}

template <class T>
void expect_wrapping_product(const sk::Device& device, Extents size) {
  const auto [m, k, n] = size;
  std::mt19937_64 random(k);
  std::vector<T> a(m * k);
  std::vector<T> b(k * n);
  for (auto* values : {&a, &b})
    std::ranges::generate(*values, [&] { return static_cast<T>(random()); });
  const auto wide = [](T value) { return static_cast<std::uint64_t>(value); };
  std::vector<T> c(m * n);
  for (std::size_t i = 0; i < c.size() * k; ++i) {
    c[i / k] = static_cast<T>(wide(c[i / k]) +
                              wide(a[i / k / n * k + i % k]) * wide(b[i % k * n + i / k % n]));
  }
  const sk::Array product =
      sk::matmul(sk::asarray(device, a, {m, k}), sk::asarray(device, b, {k, n}));
  EXPECT_TRUE(product.to_vector<T>() == c) << name_of(product.dtype());
}

TEST_P(Conformance, MatmulOfIntegersWraps) {
  expect_wrapping_product<std::int32_t>(device, each_kernel[0]);
  expect_wrapping_product<std::int64_t>(device, each_kernel[0]);
  expect_wrapping_product<std::uint16_t>(device, each_kernel[1]);
}

TEST_P(Conformance, MatmulOfBytesCanGiveWideIntegers) {
  const sk::Array a = small_numbers(device, {37, 530}, DType::int8);
  const sk::Array b = small_numbers(device, {530, 45}, DType::int8);
  const sk::Array out = small_numbers(device, {37, 45}, DType::int32);
  const sk::Array bias = small_numbers(device, {45}, DType::int8);
  const std::vector<double> expected = finished(whole_product(a, b), out, -5, 2, bias);
  sk::matmul(a, b, {.out = out, .dtype = DType::int32, .alpha = -5, .beta = 2, .bias = bias});
  EXPECT_TRUE(holds_rounded(out, expected));
}

TEST_P(Conformance, MatmulOfBoolsIsAnyOfTheProducts) {
  // 256 true products would wrap a byte to false.
  std::vector<std::uint8_t> bytes(2 * 256UL, 0);
  std::fill_n(bytes.begin(), 256, 1);
  const sk::Array a =
      sk::from_bytes(device, std::as_bytes(std::span{bytes}), {2, 256}, DType::boolean);
  EXPECT_EQ(sk::matmul(a, a.transpose()).to_vector<bool>(),
            (std::vector{true, false, false, false}));
}

TEST_P(Conformance, MatmulScalesAddsAndActivates) {
  for (const auto [m, k, n] : {each_kernel[0], each_kernel[1], each_kernel[2], {800, 520, 33}}) {
    const sk::Array a = small_numbers(device, {m, k});
    const sk::Array b = small_numbers(device, {k, n});
    const std::vector<double> sums = whole_product(a, b);
    for (const sk::Shape& shape : std::vector<sk::Shape>{{n}, {m, 1}, {m, n}, {}}) {
      const FencedOutput out(device, {m, n}, 1);
      sk::copy(small_numbers(device, {m, n}), {.out = out.view()});
      const sk::Array bias = small_numbers(device, shape);
      const auto expected = finished(sums, out.view(), 0.5, -2, bias, sk::Activation::relu);
      sk::matmul(a, b,
                 {.out = out.view(),
                  .alpha = 0.5,
                  .beta = -2,
                  .bias = bias,
                  .activation = sk::Activation::relu});
      EXPECT_TRUE(holds(out.view(), expected)) << m << " x " << n << " + " << to_string(shape);
      EXPECT_TRUE(out.is_intact());
    }
  }
}

TEST_P(Conformance, MatmulActivationsAreAccurateAndKeepNan) {
  std::vector<double> x{NAN};
  for (int step = -64; step <= 64; ++step) x.push_back(step / 16.0);
  const sk::Array a = array_of(device, x, {x.size(), 1});
  const sk::Array one = array_of(device, {1}, {1, 1});
  for (const auto activation : {sk::Activation::relu, sk::Activation::gelu, sk::Activation::sigmoid,
                                sk::Activation::tanh}) {
    const std::vector<double> expected = finished(x, a, 1, 0, {}, activation);
    // OpenCL allows erfc 16 ulps, and at -4 it multiplies the rounding of its argument by 17.
    const double ulps = activation == sk::Activation::gelu ? 34 : 6;
    EXPECT_TRUE(is_close(sk::matmul(a, one, {.activation = activation}), expected,
                         [&](std::size_t i) { return ulps * 0x1p-23 * std::abs(expected[i]); }));
  }
}

// Hopper's kernels have an erfc of their own. The product is 0, so the result is gelu of the bias.
TEST_P(Conformance, TheGeluOfALayerOfHalvesIsAccurateInItsTail) {
  if (device.backend() != "cuda") GTEST_SKIP() << "other back ends use the driver's erfc";
  constexpr std::size_t side = 768;
  std::vector<double> x{NAN, 0x1p100, -0x1p100};
  while (x.size() < side * side) x.push_back(static_cast<double>(x.size()) / 0x1p15 - 12);
  const sk::Array bias = array_of(device, x, {side, side});
  const sk::Array zeros = sk::zeros(device, {side, side}, DType::float16);
  const sk::Options layer{
      .dtype = DType::float32, .bias = bias, .activation = sk::Activation::gelu};
  EXPECT_EQ(sk::matmul_path(zeros, zeros, layer) == "hopper_halves",
            device.properties().architecture == "sm_90");
  const std::vector<double> expected = finished(x, bias, 1, 0, {}, layer.activation);
  // The bound that docs/elementwise.md gives for gelu.
  EXPECT_TRUE(is_close(sk::matmul(zeros, zeros, layer), expected, [&](std::size_t i) {
    return 18 * (1 + std::pow(std::min(x[i], 0.0), 2) / 8) * 0x1p-23 * std::abs(expected[i]);
  }));
}

TEST_P(Conformance, MatmulReadsNothingThatZeroMultiplies) {
  const sk::Array a = small_numbers(device, {37, 530});
  const sk::Array b = small_numbers(device, {530, 45});
  const FencedOutput out(device, {37, 45}, 1);
  const std::vector<double> doubled = finished(whole_product(a, b), out.view(), 2, 0, {});
  EXPECT_TRUE(holds(sk::matmul(a, b, {.out = out.view(), .alpha = 2, .beta = 0}), doubled));

  const std::vector<double> halved = finished(doubled, out.view(), 0, 0.5, {});
  const FencedOutput nans(device, a.shape(), 1);
  EXPECT_TRUE(
      holds(sk::matmul(nans.view(), b, {.out = out.view(), .alpha = 0, .beta = 0.5}), halved));
  const std::vector<double> quartered = finished(doubled, out.view(), 0, 0.5, {});
  sk::matmul(sk::empty(device, {37, 0}), sk::empty(device, {0, 45}),
             {.out = out.view(), .beta = 0.5});
  EXPECT_TRUE(holds(out.view(), quartered));
  EXPECT_TRUE(out.is_intact());
}

TEST_P(Conformance, MatmulEpilogueReadsOverlappingArraysFirst) {
  const sk::Array a = small_numbers(device, {40, 40});
  const sk::Array out = a.transpose();
  const sk::Array bias = a.slice(0, {0, 1});
  const auto expected = finished(whole_product(a, a), out, 0.5, -2, bias, sk::Activation::relu);
  queue.submit(queue.capture(
      [&] {
        sk::matmul(a, a,
                   {.out = out,
                    .alpha = 0.5,
                    .beta = -2,
                    .bias = bias,
                    .activation = sk::Activation::relu});
      },
      {.unordered = true}));
  EXPECT_TRUE(holds(out, expected));
}

TEST_P(Conformance, MatmulBiasFollowsTheBatch) {
  const sk::Array a = small_numbers(device, {6 * 13, 17});
  const sk::Array b = small_numbers(device, {17, 33});
  for (const sk::Shape& shape : std::vector<sk::Shape>{{33}, {13, 1}, {3, 1, 33}, {2, 1, 13, 1}}) {
    const sk::Array out = small_numbers(device, {2, 3, 13, 33});
    const sk::Array bias = small_numbers(device, shape);
    const auto expected = finished(whole_product(a, b), out, 0.5, -2, bias, sk::Activation::relu);
    sk::matmul(
        a.reshape({2, 3, 13, 17}), b,
        {.out = out, .alpha = 0.5, .beta = -2, .bias = bias, .activation = sk::Activation::relu});
    EXPECT_TRUE(holds(out, expected)) << to_string(shape);
  }
}

TEST_P(Conformance, PreparedOperandsGiveTheSameBitsAndKeepTheirOwnCopy) {
  for (const auto [m, k, n] : {Extents{13, 1100, 300}, each_kernel[2]}) {
    const sk::Array a = random_array(device, {m, k});
    const sk::Array b = random_array(device, {k, n});
    const std::vector<double> expected = values_of(sk::matmul(a, b));
    const sk::Prepared left(a, sk::Side::left);
    const sk::Prepared right(b, sk::Side::right, {.queue = device.create_queue()});
    EXPECT_TRUE(holds(sk::matmul(left, b), expected));
    queue.zero(b.buffer());
    EXPECT_TRUE(holds(sk::matmul(a, right), expected));
    queue.zero(a.buffer());
    EXPECT_TRUE(holds(sk::matmul(left, right), expected));
  }
}

// With cuBLAS, the larger size is padded.
TEST_P(Conformance, PreparedHalvesTakeAnEpilogueAndRoundOnce) {
  const auto [m, k, n] = device.backend() == "cuda" ? Extents{1301, 1299, 1303} : each_kernel[0];
  const sk::Array a = small_numbers(device, {m, k}, DType::float16);
  const sk::Array b = small_numbers(device, {k, n}, DType::float16);
  const sk::Prepared weights(b, sk::Side::right);
  const std::vector<double> sums = whole_product(a, b);
  EXPECT_TRUE(holds_rounded(sk::matmul(sk::transpose(a).transpose(), b), sums));
  for (const sk::Array& bias : {sk::Array(), small_numbers(device, {n})}) {
    const sk::Array out = small_numbers(device, {m, n}, DType::float16);
    const std::vector<double> expected = finished(sums, out, 33, -2, bias);
    EXPECT_TRUE(holds_rounded(
        sk::matmul(a, weights, {.out = out, .alpha = 33, .beta = -2, .bias = bias}), expected));
  }
}

sk::Array stored(const sk::Device& device, const sk::Shape& shape, DType dtype, bool by_columns) {
  return by_columns ? small_numbers(device, {shape[1], shape[0]}, dtype).transpose()
                    : small_numbers(device, shape, dtype);
}

// On Hopper these take the kernel that reads boxes of each operand, along either axis.
TEST_P(Conformance, HalvesTakeAnEpilogueInEveryLayout) {
  if (device.backend() != "cuda") GTEST_SKIP() << "other back ends have one kernel for all types";
  for (const auto [m, k, n] : {Extents{264, 328, 392}, {2101, 139, 2103}, {1, 520, 4200}}) {
    for (int layout = 0; layout < 4; ++layout) {
      const DType dtype = layout % 3 == 0 ? DType::float16 : DType::bfloat16;
      const sk::Array a = stored(device, {m, k}, dtype, layout % 2 == 1);
      const sk::Array b = stored(device, {k, n}, dtype, layout / 2 == 1);
      const sk::Array bias = small_numbers(device, {layout == 1 ? m : 1, n}, dtype);
      const sk::Array whole =
          small_numbers(device, {m + 1, n + 3}, layout == 2 ? DType::float32 : dtype);
      const sk::Array out = whole.slice(0, {0, m}).slice(1, {1, n + 1});
      const auto margins = [&] {
        return std::array{numbers_in(whole.slice(0, {m})), numbers_in(whole.slice(1, {0, 1})),
                          numbers_in(whole.slice(1, {n + 1}))};
      };
      const auto before = margins();
      const std::vector<double> expected =
          finished(whole_product(a, b), out, 3, -2, bias, sk::Activation::relu);
      const sk::Options options{
          .out = out, .alpha = 3, .beta = -2, .bias = bias, .activation = sk::Activation::relu};
      EXPECT_EQ(sk::matmul_path(a, b, options) == "hopper_halves",
                device.properties().architecture == "sm_90");
      EXPECT_TRUE(holds_rounded(sk::matmul(a, b, options), expected)) << m << ", " << layout;
      EXPECT_EQ(margins(), before);
    }
  }
}

// With 132 SMs each shape takes another of the tilings in halves_plan.cpp, with more tiles than
// blocks. Between them, K ends at every step of a block.
TEST_P(Conformance, HalvesAreRightInTilesOfEverySize) {
  if (device.backend() != "cuda") GTEST_SKIP() << "other back ends have one kernel for all types";
  for (const auto [m, k, n] : {Extents{899, 765, 527},
                               {1501, 37, 1503},
                               {577, 533, 5041},
                               {1155, 563, 3577},
                               {3493, 521, 1673},
                               {5595, 661, 1317},
                               {1171, 803, 5019}}) {
    for (const bool by_columns : {false, true}) {
      const sk::Array a = stored(device, {m, k}, DType::bfloat16, by_columns);
      const sk::Array b = stored(device, {k, n}, DType::bfloat16, by_columns);
      const sk::Array bias = small_numbers(device, {n}, DType::bfloat16);
      const sk::Options layer{.dtype = DType::float32, .bias = bias};
      EXPECT_EQ(sk::matmul_path(a, b, layer) == "hopper_halves",
                device.properties().architecture == "sm_90");
      const sk::Array exact = sk::matmul(a.astype(DType::float64), b.astype(DType::float64)) + bias;
      EXPECT_EQ(numbers_in(sk::count_nonzero(sk::matmul(a, b, layer) - exact))[0], 0)
          << m << ", " << by_columns;
    }
  }
}

TEST_P(Conformance, ACapturedLayerOfHalvesFollowsAReplacedBuffer) {
  const std::size_t side = device.backend() == "cuda" ? 2048 : 40;
  const sk::Array first = small_numbers(device, {side, 64}, DType::float16);
  const sk::Array second = small_numbers(device, {side, 64}, DType::float16);
  const sk::Prepared weights(small_numbers(device, {64, side}, DType::float16), sk::Side::right);
  const sk::Options layer{.activation = sk::Activation::relu};
  sk::Array result;
  const sk::CommandList list = queue.capture([&] { result = sk::matmul(first, weights, layer); });
  list.replace(first.buffer(), second.buffer());
  queue.submit(list);
  EXPECT_TRUE(holds_rounded(result, numbers_in(sk::matmul(second, weights, layer))));
}

TEST_P(Conformance, MatmulRefusesBadEpilogues) {
  const sk::Array a = sk::empty(device, {2, 2});
  const sk::Array whole = sk::empty(device, {2, 2}, DType::int32);
  const sk::Array flags = sk::empty(device, {2, 2}, DType::boolean);
  const auto refused = [](std::initializer_list<std::string_view> words, const sk::Array& x,
                          const sk::Options& options) {
    return refuses(words, [&] { sk::matmul(x, x, options); });
  };
  EXPECT_TRUE(refused({"matmul", "beta", "output"}, a, {.beta = 1}));
  EXPECT_TRUE(refused({"bias", "(3,)", "(2, 2)"}, a, {.bias = sk::empty(device, {3})}));
  EXPECT_TRUE(refused({"int32", "float32"}, a, {.dtype = DType::int32}));
  EXPECT_TRUE(refused({"int32", "alpha"}, whole, {.alpha = 0.5}));
  EXPECT_TRUE(refused({"int32", "bias"}, whole, {.bias = a}));
  EXPECT_TRUE(refused({"int32", "activation"}, whole, {.activation = sk::Activation::gelu}));
  EXPECT_TRUE(refused({"int32", "float32", "beta"}, whole, {.out = a, .beta = 1}));
  EXPECT_TRUE(refused({"bool", "epilogue"}, flags, {.alpha = 2}));
  EXPECT_TRUE(refuses({"Prepared", "(4,)"}, [&] { sk::Prepared(a.reshape({4}), sk::Side::left); }));
  EXPECT_TRUE(refuses({"left", "right"}, [&] { sk::matmul(a, sk::Prepared(a, sk::Side::left)); }));
}

TEST_P(Conformance, MatmulAddsFloat64WithoutRoundingIt) {
  if (!device.properties().float64) GTEST_SKIP() << "the device has no float64";
  const sk::Array a = sk::ones(device, {2, 9, 9});
  const sk::Array large = array_of(device, {1e9 + 1}, {}, DType::float64);
  const sk::Array out = large.broadcast_to(a.shape()).copy();
  const auto all = [&](double value) { return std::vector<double>(a.size(), value); };
  EXPECT_TRUE(holds(sk::matmul(a, a, {.out = out, .beta = 1}), all(1e9 + 10)));
  EXPECT_TRUE(holds(sk::matmul(a, a, {.out = out, .alpha = 0, .beta = -1}), all(-1e9 - 10)));
  EXPECT_TRUE(holds(sk::matmul(a, a, {.out = out, .bias = large}), all(1e9 + 10)));
  EXPECT_TRUE(holds(sk::matmul(a, a, {.alpha = -111'111'111, .bias = large}), all(2)));
  EXPECT_EQ(sk::matmul_path(a, a, {.out = out, .beta = 1}), sk::matmul_path(a, a));
}

}  // namespace
