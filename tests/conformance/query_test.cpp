// What tests/differential/ does not reach: faults, queues, lists and refusals.

#include <future>

#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

testing::AssertionResult reports_index_9(const std::function<void()>& action) {
  return refuses({"take", "index 9", "axis 0", "size 4"}, action);
}

TEST_P(Conformance, ABadIndexIsReportedOnceByAnyWaitOrRead) {
  const sk::Array x = sk::asarray(device, ramp(4, 1, 1));
  const sk::Array indices = sk::asarray(device, Ints{-1, 9, 0});
  const sk::Array on_host(device.allocate(12, {.kind = sk::MemoryKind::host}), x.dtype(), {3});
  const std::vector<std::function<void()>> waits{
      [&] { queue.wait(); },
      [&] { device.wait(); },
      [&] { queue.event().wait(); },
      [&] { queue.event().wait(std::chrono::minutes(1)); },
      [&] { on_host.to_vector<int>(); },
      [&] { on_host.buffer().host_span(); },
      [&] { device.create_queue().read(Ints(3), on_host.buffer()); }};
  for (const std::function<void()>& wait : waits) {
    sk::take(x, indices, {.out = on_host});
    EXPECT_TRUE(reports_index_9(wait));
    EXPECT_EQ(on_host.to_vector<int>(), (Ints{4, 0, 1}));
  }
}

TEST_P(Conformance, CheckingIndicesMakesNothingWait) {
  const sk::Array x = sk::asarray(device, ramp(4));
  const sk::Array bad = sk::asarray(device, Ints{9, 9});
  const sk::Array good = sk::asarray(device, Ints{3, 3});
  sk::take(x, good);
  const sk::Event before = queue.event();
  const sk::HostEvent gate;
  sk::take(x, bad, {.wait_for = {gate}});
  // A later success does not hide the fault.
  sk::take(x, good);
  before.wait();
  gate.signal();
  EXPECT_TRUE(reports_index_9([&] { queue.wait(); }));
}

TEST_P(Conformance, ABadIndexIsReportedForEachReplay) {
  const sk::Array x = sk::asarray(device, ramp(4));
  const sk::Array indices = sk::asarray(device, Ints{1, 2});
  sk::Array taken;
  const sk::CommandList inner = queue.capture([&] { taken = sk::take(x, indices); });
  const sk::CommandList outer = queue.capture([&] { queue.submit(inner); }, {.unordered = true});
  const sk::Queue other = device.create_queue();
  for (const sk::CommandList& list : {inner, outer, inner}) {
    queue.write(indices.buffer(), Ints{9, 0});
    other.submit(list);
    EXPECT_TRUE(reports_index_9([&] { other.wait(); }));
    queue.write(indices.buffer(), Ints{3, 1});
    other.submit(list);
    EXPECT_EQ(taken.to_vector<int>(), (Ints{3, 1}));
  }
}

TEST_P(Conformance, ABadIndexIsNotReportedToAnotherThreadsQueue) {
  const sk::Array x = sk::asarray(device, ramp(4));
  const sk::Array indices = sk::asarray(device, Ints{9, 9});
  const sk::Queue theirs = device.create_queue();
  const auto queue_bad_take = [&] {
    sk::take(x, indices, {.queue = theirs});
    return theirs.event();
  };
  queue.wait_for(std::async(std::launch::async, queue_bad_take).get());
  EXPECT_EQ(x.to_vector<int>(), ramp(4));
  EXPECT_TRUE(reports_index_9([&] { theirs.wait(); }));
}

TEST_P(Conformance, ScatterAddWritesNothingForABadIndex) {
  // A GPU sorts the longer list first.
  for (const int repeats : {1, 500}) {
    Ints indices;
    for (int i = 0; i < repeats; ++i) indices.insert(indices.end(), {4, 0, 4, -1});
    const sk::Array whole = sk::asarray(device, Ints(8, 0));
    const sk::Array middle = whole.slice(0, {2, 6});
    sk::scatter_add(middle, sk::asarray(device, indices), 1, {.out = middle});
    EXPECT_TRUE(refuses({"scatter_add", "index 4", "size 4"}, [&] { queue.wait(); }));
    EXPECT_EQ(whole.to_vector<int>(), (Ints{0, 0, repeats, 0, 0, repeats, 0, 0}));
  }
}

TEST_P(Conformance, QueryOperationsMayWriteOverTheirInputs) {
  const sk::Array x = sk::asarray(device, Ints{3, 0, 2, 1});
  EXPECT_EQ(sk::take(x, x, {.out = x}).to_vector<int>(), (Ints{1, 3, 2, 0}));
  EXPECT_EQ(sk::scatter_add(x, x, x, {.out = x}).to_vector<int>(), (Ints{1, 4, 4, 3}));
  EXPECT_EQ(sk::sort(x, {.out = x}).to_vector<int>(), (Ints{1, 3, 4, 4}));
  EXPECT_EQ(sk::cumsum(x, {.out = x}).to_vector<int>(), (Ints{1, 4, 8, 12}));
  sk::concatenate({x.slice(0, {.start = 1}), x.slice(0, {.stop = 1})}, {.out = x});
  EXPECT_EQ(x.to_vector<int>(), (Ints{4, 8, 12, 1}));
}

TEST_P(Conformance, QueryOperationsReplay) {
  const int size = 70'000;
  const sk::Array x = sk::empty(device, {size}, sk::DType::int32);
  sk::Array sorted;
  sk::Array ranks;
  sk::Array gathered;
  const sk::CommandList list = queue.capture(
      [&] {
        sorted = sk::sort(x);
        ranks = sk::cumsum(sk::ones(device, {size}, x.dtype()), {.dtype = x.dtype()});
        gathered = sk::take(x, sk::argsort(x));
      },
      {.unordered = true});
  for (const int shift : {0, -5}) {
    queue.write(x.buffer(), ramp(size, -1, size - 1 + shift));
    queue.submit(list);
    EXPECT_EQ(sorted.to_vector<int>(), ramp(size, 1, shift));
    EXPECT_EQ(gathered.to_vector<int>(), ramp(size, 1, shift));
    EXPECT_EQ(ranks.to_vector<int>(), ramp(size, 1, 1));
  }
}

TEST_P(Conformance, ALongCumsumKeepsItsLowBits) {
  const sk::Array sums = sk::cumsum(sk::ones(device, {20'000'000}));
  EXPECT_TRUE(holds(sums.slice(0, {.start = -1}), {2e7}));
}

TEST_P(Conformance, QueryOperationsRefuseBadOperands) {
  const sk::Array x = sk::ones(device, {2, 3});
  const sk::Array indices = sk::asarray(device, Ints{0, 1});
  EXPECT_TRUE(refuses({"take", "float32"}, [&] { sk::take(x, x); }));
  EXPECT_TRUE(refuses({"take", "(0,)"}, [&] { sk::take(sk::empty(device, {0}), indices); }));
  EXPECT_TRUE(refuses({"sort", "axis 2"}, [&] { sk::sort(x, {.axis = 2}); }));
  EXPECT_TRUE(refuses({"(2, 3)", "(2,)"}, [&] { sk::scatter_add(x, indices, indices); }));
  EXPECT_TRUE(refuses({"float64", "int32"}, [&] { sk::scatter_add(indices, indices, 0.5); }));
  EXPECT_TRUE(refuses({"(2, 3)", "(3, 2)"}, [&] { sk::concatenate({x, x.transpose()}); }));
  EXPECT_TRUE(refuses({"extract", "(2,)", "(2, 3)"}, [&] { sk::extract(indices, x); }));
  EXPECT_TRUE(refuses({"extract", "(6,)", "(2,)"},
                      [&] { sk::extract(x, x, {.out = sk::empty(device, {2})}); }));
  EXPECT_TRUE(
      refuses({"nonzero", "depends on the data"}, [&] { queue.capture([&] { sk::nonzero(x); }); }));
}

TEST_P(Conformance, SortingManyShortRowsTakesBoundedMemory) {
  const std::size_t rows = 8200;
  const std::size_t length = 257;
  std::vector<std::int8_t> values(rows * length);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<std::int8_t>(i * i / 7);
  const sk::Array x = sk::asarray(device, values, {rows, length});
  queue.wait();
  device.pool().trim(0);
  const sk::Array sorted = sk::sort(x);
  EXPECT_LE(device.pool().statistics().cached_bytes, 9U << 20);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::sort(std::span{values}.subspan(row * length, length));
  }
  EXPECT_TRUE(sorted.to_vector<std::int8_t>() == values);
}

}  // namespace
