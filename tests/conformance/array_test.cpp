#include <array>
#include <cstdint>
#include <numeric>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

sk::Array counting(const sk::Device& device, const sk::Shape& shape) {
  std::vector<float> values(sk::empty(device, shape).size());
  std::iota(values.begin(), values.end(), 0.0F);
  return sk::asarray(device, values, shape);
}

TEST_P(Conformance, ArrayKeepsItsValuesShapeAndType) {
  const std::vector<std::int16_t> values{1, -2, 3, -4, 5, -6};
  const sk::Array array = sk::asarray(device, values, {2, 3});
  EXPECT_EQ(array.device(), device);
  EXPECT_EQ(array.dtype(), sk::DType::int16);
  EXPECT_EQ(array.strides(), (sk::Strides{3, 1}));
  EXPECT_EQ(array.to_vector<std::int16_t>(), values);
  std::array<std::int16_t, 6> host{};
  array.copy_to(std::span{host});
  EXPECT_EQ(host[5], -6);
  EXPECT_EQ(sk::asarray(device, std::array{true, false}).to_vector<bool>(),
            (std::vector{true, false}));
}

TEST_P(Conformance, ArrayMayHaveNoAxesOrNoElements) {
  const sk::Array number = sk::asarray(device, std::vector{2.5F}, {});
  EXPECT_EQ(number.rank(), 0);
  EXPECT_EQ(number.transpose().copy().to_vector<float>(), std::vector{2.5F});
  const sk::Array nothing = sk::empty(device, {3, 0, 2}).slice(0, {.start = 1}).transpose().copy();
  EXPECT_EQ(nothing.shape(), (sk::Shape{2, 0, 2}));
  EXPECT_TRUE(nothing.to_vector<float>().empty());
}

TEST_P(Conformance, ArraySlicesAsPythonDoes) {
  const sk::Array x = counting(device, {6});
  EXPECT_TRUE(holds(x.slice(0, {1, 4}), {1, 2, 3}));
  EXPECT_TRUE(holds(x.slice(-1, {.start = -2}), {4, 5}));
  EXPECT_TRUE(holds(x.slice(0, {-100, 100, 4}), {0, 4}));
  EXPECT_TRUE(holds(x.slice(0, {.step = -1}), {5, 4, 3, 2, 1, 0}));
  EXPECT_TRUE(holds(x.slice(0, {100, 1, -2}), {5, 3}));
  EXPECT_TRUE(holds(x.slice(0, {.step = -1}).slice(0, {1, 5, 3}), {4, 1}));
  EXPECT_TRUE(holds(x.slice(0, {.step = PTRDIFF_MIN}), {5}));
  EXPECT_TRUE(holds(x.slice(0, {4, 2}), {}));
  EXPECT_TRUE(holds(x.slice(0, {2, 4, -1}), {}));
}

TEST_P(Conformance, ArrayViewsShareStorageAndCopiesDoNot) {
  const sk::Array x = counting(device, {2, 3});
  const sk::Array view = x.reshape({3, -1}).transpose();
  const sk::Array copy = view.copy();
  const sk::Array flat = view.reshape({6});
  EXPECT_FALSE(view.is_contiguous());
  queue.fill(x.buffer(), 9.0F);
  EXPECT_EQ(view.to_vector<float>(), std::vector(6, 9.0F));
  EXPECT_TRUE(holds(copy, {0, 2, 4, 1, 3, 5}));
  EXPECT_TRUE(holds(flat, {0, 2, 4, 1, 3, 5}));
}

TEST_P(Conformance, ArrayCopiesEightAxesInAnyOrder) {
  const sk::Array view = counting(device, {2, 3, 2, 2, 3, 2, 2, 3})
                             .transpose({7, 0, 5, 2, -2, 1, 4, 3})
                             .slice(1, {.step = -1});
  EXPECT_TRUE(holds(view.copy(), values_of(view)));
}

TEST_P(Conformance, ArrayCopiesViewsOfEverySizeOfElement) {
  const auto check = [&]<class T>(T large) {
    const sk::Array x = sk::asarray(device, std::vector<T>{1, 2, 3, large, 5, 6}, {3, 2});
    EXPECT_EQ(x.transpose().to_vector<T>(), (std::vector<T>{1, 3, 5, 2, large, 6}));
  };
  check(std::int8_t{-100});
  check(std::uint16_t{60000});
  check(std::int64_t{INT64_MIN + 1});
}

TEST_P(Conformance, ArrayWrapsPartOfABuffer) {
  const sk::Buffer buffer = upload(std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7});
  EXPECT_TRUE(holds(sk::Array(buffer, sk::DType::float32, {2, 2}, {-4, 1}, 5), {5, 6, 1, 2}));
  EXPECT_TRUE(
      refuses({"(3, 3)", "8 float32"}, [&] { sk::Array(buffer, sk::DType::float32, {3, 3}); }));
  EXPECT_TRUE(refuses({"outside"}, [&] { sk::Array(buffer, sk::DType::float32, {2}, {-1}); }));
  EXPECT_TRUE(refuses({"outside"},
                      [&] { sk::Array(buffer, sk::DType::float32, {5}, {PTRDIFF_MAX / 2 + 1}); }));
  EXPECT_TRUE(
      refuses({"multiple of 4"}, [&] { sk::Array(buffer.sub(2, 8), sk::DType::float32, {2}); }));
}

TEST_P(Conformance, ArrayIsAKernelArgumentIfContiguous) {
  const sk::Kernel negate =
      compile("kernel void negate(global float* x) { x[get_global_id(0)] *= -1; }");
  // A plain cl_mem can start only at the device's alignment.
  const std::size_t row = device.properties().alignment;
  const sk::Array x = counting(device, {2, row});
  queue.launch(negate, {.global = {row}}, x.slice(0, {.start = 1}));
  const auto first = static_cast<double>(row);
  EXPECT_TRUE(holds(x.slice(1, {1, 2}), {1, -first - 1}));
  EXPECT_TRUE(refuses({"not contiguous", "copy()"},
                      [&] { queue.launch(negate, {.global = {1}}, x.transpose()); }));
  EXPECT_TRUE(refuses({"int32"}, [&] {
    queue.launch(negate, {.global = {1}}, sk::empty(device, {1}, sk::DType::int32));
  }));
}

TEST_P(Conformance, ArrayRefusesBadShapesAndReads) {
  const sk::Array x = counting(device, {2, 3});
  EXPECT_TRUE(refuses({"(2, 3)", "(4, -1)"}, [&] { x.reshape({4, -1}); }));
  EXPECT_TRUE(refuses({"negative"}, [&] { x.reshape({-1, -1}); }));
  EXPECT_TRUE(refuses({"(0, 0)", "once"}, [&] { x.transpose({0, 0}); }));
  EXPECT_TRUE(refuses({"axis 2", "-2 to 1"}, [&] { x.slice(2, {}); }));
  EXPECT_TRUE(refuses({"step"}, [&] { x.slice(0, {.step = 0}); }));
  EXPECT_TRUE(refuses({"(2, 3)", "(3, 3)"}, [&] { x.broadcast_to({3, 3}); }));
  EXPECT_TRUE(refuses({"float32", "float64"}, [&] { x.to_vector<double>(); }));
  std::array<float, 5> small{};
  EXPECT_TRUE(refuses({"24 bytes", "20 bytes"}, [&] { x.copy_to(std::span{small}); }));
  EXPECT_TRUE(refuses({"(2, 3)", "20 bytes"}, [&] { sk::asarray(device, small, {2, 3}); }));
  EXPECT_TRUE(refuses({"2^63"}, [&] { sk::empty(device, {1LL << 40, 1LL << 40}); }));
  EXPECT_TRUE(refuses({"null"}, [&] { sk::Array().to_vector<float>(); }));
}

TEST_P(Conformance, FunctionsRefuseOptionsThatTheyDoNotTake) {
  const sk::Array x = sk::empty(device, {2, 2});
  const sk::DType other = sk::DType::float16;
  const sk::Fused total = sk::fuse([](const auto& a) { return sk::sum(a, {.axis = 0}); });
  EXPECT_TRUE(refuses({"add", "no alpha"}, [&] { sk::add(x, x, {.alpha = 10}); }));
  EXPECT_TRUE(
      refuses({"concatenate", "no dtype"}, [&] { sk::concatenate({x}, {.dtype = other}); }));
  EXPECT_TRUE(refuses({"softmax", "no dtype"}, [&] { sk::softmax(x, {.dtype = other}); }));
  EXPECT_TRUE(refuses({"no keepdims"}, [&] { total.apply({x}, {.keepdims = true}); }));
  EXPECT_TRUE(refuses({"copy", "no dtype"}, [&] { sk::copy(x, {.dtype = other}); }));
  EXPECT_TRUE(refuses({"matmul", "no axis"}, [&] { sk::matmul(x, x, {.axis = 0}); }));
  EXPECT_TRUE(refuses({"sort", "no bias"}, [&] { sk::sort(x, {.bias = x}); }));
  EXPECT_TRUE(refuses({"no axis"}, [&] { sk::transpose_in_place(x, {.axis = 0}); }));
  EXPECT_TRUE(
      refuses({"(2,)", "(3,)"}, [&] { sk::ones(device, {2}, other, {.shape = sk::Shape{3}}); }));
  EXPECT_TRUE(refuses({"seed is 1", "7"}, [&] { sk::normal(device, {2}, 1, other, {.seed = 7}); }));
}

}  // namespace
