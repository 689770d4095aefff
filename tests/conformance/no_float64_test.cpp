// For devices that lack float64, as many of Intel's GPUs do. A test layer can make one.

#include <cmath>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

#define SKIP_WITH_FLOAT64()                                    \
  if (device.properties().float64) {                           \
    ASSERT_EQ(std::getenv("STOKER_TEST_NO_FLOAT64"), nullptr); \
    GTEST_SKIP() << "the device has float64";                  \
  }

namespace {

TEST_P(Conformance, WithoutFloat64WorkThatNeedsItIsRefused) {
  SKIP_WITH_FLOAT64()
  const sk::DType wide = sk::DType::float64;
  const sk::Array doubles = array_of(device, {1, 2, 3, 4}, {2, 2}, wide);
  const sk::Array floats = array_of(device, {1, 2, 3, 4}, {2, 2});
  const sk::Array whole = sk::asarray(device, Ints{0, 1});
  const std::vector<std::pair<std::string_view, std::function<void()>>> cases{
      {"add", [&] { sk::add(doubles, 1); }},
      {"add", [&] { sk::add(floats, 1, {.out = doubles}); }},
      {"divide", [&] { sk::divide(whole, whole); }},
      {"astype", [&] { floats.astype(wide); }},
      {"astype", [&] { doubles.astype(floats.dtype()); }},
      {"full", [&] { sk::zeros(device, {2}, wide); }},
      {"arange", [&] { sk::arange(device, 2.5); }},
      {"linspace", [&] { sk::linspace(device, 0, 1, 2); }},
      {"normal", [&] { sk::normal(device, {2}, 0, wide); }},
      {"mean", [&] { sk::mean(whole); }},
      {"argmax", [&] { sk::argmax(doubles); }},
      {"sum", [&] { sk::sum(floats, {.dtype = wide}); }},
      {"softmax", [&] { sk::softmax(doubles); }},
      {"cumsum", [&] { sk::cumsum(doubles); }},
      {"scatter_add", [&] { sk::scatter_add(floats, whole, doubles); }},
      {"matmul", [&] { sk::matmul(doubles, floats); }},
      {"matmul", [&] { sk::matmul(floats, floats, {.bias = doubles}); }},
      {"Prepared", [&] { sk::Prepared(doubles, sk::Side::right); }}};
  for (const auto& [name, action] : cases) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {name, "float64", device.id()}, action));
  }
  // This shows that the next test would notice a kernel that used one.
  EXPECT_THROW(compile("kernel void widen(global double* x) { *x = 1; }"), sk::Error);
}

TEST_P(Conformance, WithoutFloat64EachKindOfKernelRuns) {
  SKIP_WITH_FLOAT64()
  const sk::Array x = sk::arange(device, 1, 5, 1, {.dtype = sk::DType::float32});
  const sk::Array whole = sk::asarray(device, Ints{3, 0});
  EXPECT_TRUE(holds(sk::cumsum(x), {1, 3, 6, 10}));
  EXPECT_TRUE(holds(sk::prod(x), {24}));
  EXPECT_TRUE(holds(sk::var(x), {1.25}));
  EXPECT_TRUE(holds(sk::sum(whole, {.out = sk::empty(device, {})}), {3}));
  EXPECT_TRUE(holds(sk::scatter_add(x, whole, 0.5), {1.5, 2, 3, 4.5}));
  EXPECT_TRUE(holds(sk::softmax(sk::zeros(device, {2})), {0.5, 0.5}));
  EXPECT_TRUE(holds(sk::matmul(x, x), {30}));
  const sk::Array ones = sk::ones(device, {9, 9});
  EXPECT_TRUE(holds(sk::matmul(ones, ones, {.activation = sk::Activation::gelu}),
                    std::vector<double>(81, 9)));
  for (const double value : values_of(sk::normal(device, {8}, 1))) EXPECT_LT(std::abs(value), 6);

  // What only moves or orders elements needs no arithmetic.
  const sk::Array doubles = array_of(device, {4, 0.1, 3, 2}, {4}, sk::DType::float64);
  EXPECT_TRUE(holds(sk::take(doubles, whole), {2, 4}));
  EXPECT_TRUE(holds(sk::sort(doubles), {0.1, 2, 3, 4}));
  EXPECT_TRUE(holds(sk::transpose(doubles.reshape({2, 2})), {4, 3, 0.1, 2}));
}

TEST_P(Conformance, WithoutFloat64EveryFunctionBuilds) {
  SKIP_WITH_FLOAT64()
  // One kernel has them all, with a scalar that would otherwise be a double.
  const sk::Expr x = sk::Expr::input(0) * sk::Expr::input(1);
  sk::Expr count = 0;
  int functions = 0;
  for (const sk::Operation& row : sk::operations()) {
    if (row.float_code.empty() || row.type_rule == sk::TypeRule::given) continue;
    const sk::Expr value(row, std::vector(row.arity, x));
    count += sk::astype(!sk::isnan(value), sk::DType::int32);
    ++functions;
  }
  // At 1, every function has a value.
  const sk::Array counted = sk::Fused(count)(sk::full(device, {1}, 2), 0.5);
  EXPECT_EQ(counted.to_vector<int>(), Ints{functions});
}

}  // namespace
