// What the differential test cannot reach: the C++ interface, captures and very large arrays.

#include <cstdlib>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

TEST_P(Conformance, OperatorsAreTheirFunctions) {
  const auto all = sk::fuse([](const auto& x, const auto& y) {
    auto sum = x;
    sum += y;
    const auto flags = [](const auto& a, const auto& b) { return a * 2 + b; };
    return std::vector{x % y,
                       x & y,
                       x | y,
                       x ^ y,
                       x << y,
                       x >> y,
                       ~x,
                       +x,
                       sum,
                       flags(x < y, x <= y),
                       flags(x > y, x >= y),
                       flags(x == y, x != y),
                       flags(x && y, x || y) + !y};
  });
  const sk::Array x = sk::asarray(device, std::vector<std::int64_t>{-7, 3, 5});
  const sk::Array y = sk::asarray(device, std::vector<std::int64_t>{2, 3, 0});
  const std::vector<std::vector<std::int64_t>> expected{
      {1, 0, 0},  {0, 3, 0},  {-5, 3, 5}, {-5, 0, 5}, {-28, 24, 5}, {-2, 0, 5}, {6, -4, -6},
      {-7, 3, 5}, {-5, 6, 5}, {3, 1, 0},  {0, 1, 3},  {1, 2, 1},    {3, 3, 2}};
  const std::vector<sk::Array> results = all.apply_all(std::array<sk::Operand, 2>{x, y});
  ASSERT_EQ(results.size(), expected.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    EXPECT_EQ(results[index].to_vector<std::int64_t>(), expected[index]) << index;
  }
  EXPECT_EQ(sk::where(0 < x, x, 9).to_vector<std::int64_t>(), (std::vector<std::int64_t>{9, 3, 5}));
}

TEST_P(Conformance, InPlaceOperatorsWriteToTheView) {
  const sk::Array x = sk::asarray(device, Ints{1, 2, 3, 4});
  x.slice(0, {.start = 1}) += x.slice(0, {.stop = -1});
  EXPECT_EQ(x.to_vector<int>(), (Ints{1, 3, 5, 7}));
  EXPECT_TRUE(refuses({"add", "(2, 4)", "(4,)"}, [&] { x += x.broadcast_to({2, 4}); }));
  if (!device.properties().float64) GTEST_SKIP() << "the device has no float64";
  EXPECT_TRUE(refuses({"divide", "float64", "int32"}, [&] { x /= 2; }));
}

TEST_P(Conformance, FuseGivesSeveralResultsFromOneKernel) {
  const auto both = sk::fuse([](const auto& x, const auto& y) { return std::tuple{x + y, x > y}; });
  const sk::Array x = array_of(device, {1, 5}, {2});
  std::array<sk::Array, 2> results;
  const sk::CommandList list = queue.capture([&] { results = both(x, 3); });
  EXPECT_EQ(list.launch_count(), 1);
  queue.submit(list);
  EXPECT_TRUE(holds(results[0], {4, 8}));
  EXPECT_EQ(results[1].to_vector<bool>(), (std::vector{false, true}));
  EXPECT_TRUE(refuses({"2 results", "apply_all"}, [&] { both.apply({x, 3}); }));
  EXPECT_TRUE(refuses({"2 results", "1 outputs"},
                      [&] { both.apply_all(std::array<sk::Operand, 2>{x, 3}, {&x, 1}); }));
}

TEST_P(Conformance, HalfPrecisionPowersDoNotGoThroughIntegers) {
  const sk::Array power = sk::pow(sk::full(device, {1}, 1.5, sk::DType::float16), 2.5);
  EXPECT_EQ(power.dtype(), sk::DType::float16);
  EXPECT_TRUE(holds(power.astype(sk::DType::float32), {2.755859375}));
}

TEST_P(Conformance, MakingArraysCanWaitAndBeCaptured) {
  const sk::Array expected = sk::normal(device, {100}, 7);
  sk::Array identity;
  sk::Array noise;
  const sk::CommandList list = queue.capture([&] {
    identity = sk::eye(device, 2, 3, 1);
    noise = sk::normal(device, {100}, 7);
  });
  queue.submit(list);
  EXPECT_TRUE(holds(identity, {0, 1, 0, 0, 0, 1}));
  EXPECT_TRUE(holds(noise, values_of(expected)));

  const sk::Queue other = device.create_queue();
  const sk::HostEvent start;
  sk::clear(identity, {.queue = other, .wait_for = {start}});
  EXPECT_FALSE(other.event().done());
  start.signal();
  EXPECT_TRUE(holds(identity, {0, 0, 0, 0, 0, 0}));
}

TEST_P(Conformance, ReshapeIsAViewWhereStridesAllow) {
  const sk::Array padded = sk::asarray(device, ramp(20), {4, 5}).slice(1, {.stop = 4});
  const sk::Array split = padded.slice(0, {.step = -1}).reshape({2, 2, 1, 2, 2});
  EXPECT_TRUE(split.buffer().overlaps(padded.buffer()));
  EXPECT_EQ(split.at(0).at(-1).at(0).at(1, 1).to_vector<int>(), (Ints{11, 13}));
  EXPECT_FALSE(padded.reshape({2, 8}).buffer().overlaps(padded.buffer()));
  EXPECT_TRUE(refuses({"index 4", "(4, 4)"}, [&] { padded.at(4); }));
}

TEST_P(Conformance, ArrayWrapsAPointer) {
  if (!device.properties().addresses) GTEST_SKIP() << "buffers here have no address";
  const sk::Buffer memory = device.allocate(6 * sizeof(int), {.addressable = true});
  queue.write(memory, ramp(6));
  queue.wait();
  int* const last_row = static_cast<int*>(memory.address()) + 3;
  const auto wrap = [&](void* first, const sk::Strides& strides) {
    return sk::from_pointer(device, first, sk::DType::int32, {2, 2}, strides);
  };
  wrap(last_row, {-3, 1}) += sk::asarray(device, Ints{10, 20}, {2, 1});
  queue.wait();
  EXPECT_EQ(download<int>(memory), (Ints{20, 21, 2, 13, 14, 5}));
  EXPECT_TRUE(refuses({"from_pointer", "null"}, [&] { wrap(nullptr, {2, 1}); }));
  EXPECT_TRUE(refuses({"(1,)", "(2, 2)"}, [&] { wrap(last_row, {1}); }));
}

TEST_P(Conformance, ElementsPastTwoToThe32AreReached) {
  const std::size_t size = (std::size_t{1} << 32) + 5;
  const auto make = [&] { return sk::full(device, {size}, 1, sk::DType::int8); };
  if (size > device.properties().max_allocation) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::out_of_memory, {"largest allocation"}, make));
    return;
  }
  if (device.properties().emulated || std::getenv("STOKER_TEST_PLAIN_GPU") != nullptr) {
    GTEST_SKIP() << "touching 4 GiB is slow, and the run on the CPU itself does it";
  }
  {
    const sk::Array x = make();
    x += x;
    for (const sk::Slice& end : {sk::Slice{.stop = 9}, {.start = -9}}) {
      EXPECT_EQ(x.slice(0, end).to_vector<std::int8_t>(), std::vector<std::int8_t>(9, 2));
    }
  }
  device.pool().trim();
}

}  // namespace
