#include <array>
#include <vector>

#include "ops/shapes.hpp"
#include "stoker/number_argument.hpp"
#include "stoker/ops.hpp"
#include "support/testing.hpp"

namespace {

// A result that is taken for its truth must not pass as a test for null, named or not.
static_assert(!std::is_constructible_v<bool, sk::Array&>);
static_assert(!std::is_constructible_v<bool, sk::Array>);

TEST(Shapes, PrintAsNumPyDoes) {
  EXPECT_EQ(to_string(sk::Shape{}), "()");
  EXPECT_EQ(to_string(sk::Shape{5}), "(5,)");
  EXPECT_EQ(to_string(sk::Strides{-3, 1}), "(-3, 1)");
}

TEST(Shapes, HaveAtMostEightAxes) {
  EXPECT_TRUE(refuses({"at most 8"}, [] { static_cast<void>(sk::Shape(std::vector(9, 1))); }));
}

TEST(Shapes, BroadcastAsNumPyDoes) {
  EXPECT_EQ(sk::ops::broadcast({8, 1, 6, 1}, {7, 1, 5}), (sk::Shape{8, 7, 6, 5}));
  EXPECT_EQ(sk::ops::broadcast({1}, {3, 0}), (sk::Shape{3, 0}));
  EXPECT_EQ(sk::ops::broadcast({2}, {0}), std::nullopt);
}

TEST(Shapes, CollapseMergesOnlyWhatEveryArrayAllows) {
  sk::Shape shape{2, 1, 3, 4, 5};
  std::array<sk::Strides, 2> strides{{{60, 7, 20, 5, 1}, {0, 0, 0, -5, -1}}};
  sk::ops::collapse(shape, strides);
  EXPECT_EQ(shape, (sk::Shape{6, 20}));
  EXPECT_EQ(strides[0], (sk::Strides{20, 1}));
  EXPECT_EQ(strides[1], (sk::Strides{0, -1}));
}

TEST(Operations, AreFoundByName) {
  for (const sk::Operation& row : sk::operations()) EXPECT_EQ(&sk::operation(row.name), &row);
  for (const auto& [other, own] : {std::pair{"amax", "max"},
                                   {"amin", "min"},
                                   {"concat", "concatenate"},
                                   {"cumulative_sum", "cumsum"},
                                   {"permute_dims", "transpose"}}) {
    EXPECT_EQ(sk::operation(other).name, own);
  }
  EXPECT_TRUE(refuses({"'plus'", "add", "matmul"}, [] { sk::operation("plus"); }));
}

TEST(Operations, CheckTheirOperands) {
  const std::array<sk::Operand, 2> two{1, 2.5};
  EXPECT_TRUE(refuses({"exp", "1 operand, not 2"}, [&] { sk::operation("exp").apply(two); }));
  EXPECT_TRUE(refuses({"add", "no axis"}, [&] { sk::operation("add").apply(two, {.axis = 0}); }));
  EXPECT_TRUE(refuses({"add", "one array"}, [&] { sk::operation("add").apply(two); }));
  EXPECT_TRUE(refuses({"matmul", "scalar"}, [&] { sk::operation("matmul").apply(two); }));
}

TEST(Expr, RefusesWhatCannotBeOneKernel) {
  const sk::Expr x = sk::Expr::input(2);
  EXPECT_TRUE(
      refuses({"softmax", "element-wise"}, [&] { sk::Expr(sk::operation("softmax"), {x}); }));
  EXPECT_TRUE(refuses({"2 operands, not 1"}, [&] { sk::Expr(sk::operation("add"), {x}); }));
  EXPECT_TRUE(refuses({"input 2", "only 2"}, [&] { sk::Fused(x, 2); }));
  EXPECT_TRUE(refuses({"1000 deep"}, [&] {
    sk::Expr deep = x;
    for (int depth = 0; depth <= 1000; ++depth) deep = -deep;
  }));
}

TEST(NumberArgument, IsRefusedWhereABinaryKeepsOnlyASize) {
  sk::Parameter word{.type = "b32", .kind = sk::ParameterKind::word, .size = 4};
  EXPECT_TRUE(refuses({"integer or a float", "float32:1"}, [&] { sk::number_argument(1, word); }));
  EXPECT_TRUE(refuses({"integer or a float"}, [&] { sk::number_argument(1e6, word); }));
  word.dtype = sk::DType::uint32;
  EXPECT_EQ(sk::number_argument(-1e6, word).dtype(), sk::DType::int32);
}

}  // namespace
