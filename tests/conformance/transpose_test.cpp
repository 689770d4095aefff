#include <algorithm>
#include <cstring>
#include <random>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

using Bytes = std::vector<std::byte>;

sk::Array random_bits(const sk::Device& device, const sk::Shape& shape,
                      sk::DType dtype = sk::DType::float32) {
  sk::Array x = sk::empty(device, shape, dtype);
  std::mt19937 random(x.size());
  Bytes bytes(x.buffer().size());
  std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
  device.queue().write(x.buffer(), bytes);
  return x;
}

Bytes bytes_in(const sk::Buffer& buffer) {
  Bytes bytes(buffer.size());
  buffer.device().queue().read(bytes, buffer);
  return bytes;
}

/// Calls visit(number, byte) for each element in C order, where `byte` counts from the start of
/// `whole`, the buffer of which the view is a part.
template <class Visit>
void visit_places(const sk::Array& view, const sk::Buffer& whole, const Visit& visit) {
  for (std::size_t number = 0; number < view.size(); ++number) {
    std::size_t index = view.offset();
    std::size_t rest = number;
    for (std::size_t axis = view.rank(); axis-- > 0; rest /= view.shape()[axis]) {
      index += rest % view.shape()[axis] * static_cast<std::size_t>(view.strides()[axis]);
    }
    visit(number, view.buffer().offset() - whole.offset() + index * sk::size_of(view.dtype()));
  }
}

/// Whether `move` gives the view that it returns the elements of `from`, and changes nothing else
/// in `whole`.
testing::AssertionResult moves(const sk::Array& from, const sk::Array& whole,
                               const std::function<sk::Array()>& move) {
  const std::size_t size = sk::size_of(from.dtype());
  const Bytes source = bytes_in(from.buffer());
  Bytes elements(from.size() * size);
  visit_places(from, from.buffer(), [&](std::size_t number, std::size_t byte) {
    std::memcpy(&elements[number * size], &source[byte], size);
  });
  Bytes expected = bytes_in(whole.buffer());
  const sk::Array to = move();
  if (to.shape() != from.shape() || !to.buffer().overlaps(whole.buffer())) {
    return testing::AssertionFailure() << "the result has shape " << to_string(to.shape());
  }
  visit_places(to, whole.buffer(), [&](std::size_t number, std::size_t byte) {
    std::memcpy(&expected[byte], &elements[number * size], size);
  });
  if (bytes_in(whole.buffer()) == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "wrong for " << to_string(from.shape()) << " " << name_of(from.dtype());
}

/// Into an output with a `margin` after each row.
testing::AssertionResult copies(const sk::Array& view, std::ptrdiff_t margin = 3) {
  sk::Shape shape = view.shape();
  const auto length = static_cast<std::ptrdiff_t>(shape[view.rank() - 1]);
  shape[view.rank() - 1] += margin;
  const sk::Array whole = random_bits(view.device(), shape, view.dtype());
  return moves(view, whole, [&] { return sk::copy(view, {.out = whole.slice(-1, {0, length})}); });
}

testing::AssertionResult transposes_in_place(const sk::Array& x, const sk::Array& whole) {
  const sk::Array turned = x.rank() == 2 ? x.transpose() : x.transpose({0, 2, 1});
  return moves(turned, whole, [&] { return sk::transpose_in_place(x); });
}

TEST_P(Conformance, TransposeIsRightAtTileEdges) {
  for (const sk::Shape& shape : std::vector<sk::Shape>{
           {1, 1}, {3, 5}, {63, 65}, {64, 64}, {65, 129}, {130, 1025}, {1025, 3}, {3, 2049}}) {
    EXPECT_TRUE(copies(random_bits(device, shape).transpose()));
  }
  EXPECT_TRUE(copies(random_bits(device, {128, 70}).transpose(), 0));
}

// A CPU streams these in whole lines, which start anywhere in a row unless the margin aligns them.
TEST_P(Conformance, LargeTransposesAreRightAtAnyAlignment) {
  EXPECT_TRUE(copies(random_bits(device, {1030, 1100}).transpose(), 10));
  EXPECT_TRUE(copies(random_bits(device, {1025, 1027}).slice(0, {.step = -1}).transpose()));
  EXPECT_TRUE(copies(random_bits(device, {2, 65, 8200}).transpose({0, 2, 1}), 0));
  EXPECT_TRUE(copies(random_bits(device, {31'000, 17}, sk::DType::float64).transpose(), 1));
  EXPECT_TRUE(copies(random_bits(device, {1531, 1400}, sk::DType::float16).transpose()));
  EXPECT_TRUE(copies(random_bits(device, {2047, 2051}, sk::DType::int8).transpose(), 0));
}

TEST_P(Conformance, TransposeMovesEverySizeOfElement) {
  for (const sk::DType dtype : {sk::DType::int8, sk::DType::bfloat16, sk::DType::float64}) {
    EXPECT_TRUE(copies(random_bits(device, {131, 77}, dtype).transpose()));
  }
}

TEST_P(Conformance, TransposeTakesViewsAndBatches) {
  const sk::Array x = random_bits(device, {140, 150});
  EXPECT_TRUE(copies(x.slice(0, {1, -1}).slice(1, {.start = 3}).transpose()));
  EXPECT_TRUE(copies(x.slice(0, {.step = -1}).slice(1, {.step = -2}).transpose()));
  const sk::Array stack = random_bits(device, {35, 3, 70});
  EXPECT_TRUE(copies(stack.transpose()));
  EXPECT_TRUE(copies(x.transpose().broadcast_to({2, 150, 140})));
}

TEST_P(Conformance, TransposeGivesContiguousCopies) {
  const sk::Array x = array_of(device, {1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  EXPECT_TRUE(holds(sk::transpose(x), {1, 5, 3, 7, 2, 6, 4, 8}));
  EXPECT_TRUE(holds(sk::transpose(x, {.axis = sk::Axes{1, 0, 2}}), {1, 2, 5, 6, 3, 4, 7, 8}));
  EXPECT_TRUE(holds(sk::matrix_transpose(x), {1, 3, 2, 4, 5, 7, 6, 8}));
  EXPECT_TRUE(sk::transpose(x).is_contiguous());
  EXPECT_EQ(sk::transpose(sk::empty(device, {0, 3})).shape(), (sk::Shape{3, 0}));
}

TEST_P(Conformance, TransposeTakesMoreRowsThanAGridHasInY) {
  EXPECT_TRUE(copies(random_bits(device, {3'000'000, 4}, sk::DType::uint8).transpose()));
}

TEST_P(Conformance, TransposeInPlaceKeepsWhatLiesBetweenTheRows) {
  for (const std::ptrdiff_t side : {4, 64, 150}) {
    const sk::Array whole = random_bits(device, {side + 1, side + 2});
    EXPECT_TRUE(transposes_in_place(whole.slice(0, {.start = 1}).slice(1, {0, side}), whole));
  }
  const sk::Array stack = random_bits(device, {2, 70, 140});
  EXPECT_TRUE(transposes_in_place(stack.slice(2, {.step = -2}), stack));
}

TEST_P(Conformance, TransposeInPlaceFitsWideElementsInLocalMemory) {
  const sk::Array x = random_bits(device, {70, 70}, sk::DType::int64);
  EXPECT_TRUE(transposes_in_place(x, x));
}

TEST_P(Conformance, TransposeInPlaceTakesMatricesThatAreNotSquare) {
  for (const sk::Shape& shape : std::vector<sk::Shape>{{3, 5}, {1, 7}, {70, 130}, {2, 3, 4}}) {
    const sk::Array x = random_bits(device, shape);
    EXPECT_TRUE(transposes_in_place(x, x));
  }
  const sk::Array whole = random_bits(device, {6, 6});
  EXPECT_TRUE(transposes_in_place(whole.slice(1, {.step = 2}), whole));
  EXPECT_TRUE(transposes_in_place(whole.slice(0, {0, 4}).transpose(), whole));

  const sk::Array padded = whole.slice(0, {0, 3}).slice(1, {0, 5});
  EXPECT_TRUE(refuses({"transpose_in_place", "(3, 5)", "(6, 1)", "`out`"},
                      [&] { sk::transpose_in_place(padded); }));
  EXPECT_TRUE(moves(padded.transpose(), whole, [&] {
    return sk::transpose_in_place(padded, {.out = whole.slice(0, {0, 5}).slice(1, {0, 3})});
  }));
}

TEST_P(Conformance, TransposeReadsAnOverlappingInputFirst) {
  const sk::Array whole = random_bits(device, {71, 71});
  const sk::Array x = whole.slice(0, {0, 70}).slice(1, {0, 70});
  const sk::Array shifted = whole.slice(0, {1, 71}).slice(1, {1, 71});
  EXPECT_TRUE(moves(x.transpose(), whole, [&] { return sk::transpose(x, {.out = shifted}); }));
}

TEST_P(Conformance, TransposeInPlaceOfASquareIsOneLaunchThatReplays) {
  const sk::Array x = random_bits(device, {100, 100});
  const sk::CommandList list = queue.capture([&] { sk::transpose_in_place(x); });
  EXPECT_EQ(list.launch_count(), 1U);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(moves(x.transpose(), x, [&] {
      queue.submit(list);
      return sk::Array(x);
    }));
  }
}

TEST_P(Conformance, TransposeRefusesBadInput) {
  const sk::Array x = sk::empty(device, {2, 3});
  EXPECT_TRUE(refuses({"transpose", "(3, 2)", "(2, 3)"}, [&] { sk::transpose(x, {.out = x}); }));
  EXPECT_TRUE(
      refuses({"transpose", "(0, 0)"}, [&] { sk::transpose(x, {.axis = sk::Axes{0, 0}}); }));
  EXPECT_TRUE(refuses({"matrix_transpose", "(6,)"}, [&] { sk::matrix_transpose(x.reshape({6})); }));
  EXPECT_TRUE(refuses({"transpose_in_place", "repeats"},
                      [&] { sk::transpose_in_place(x.slice(0, {0, 1}).broadcast_to({3, 3})); }));
}

}  // namespace
