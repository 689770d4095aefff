// Who hears of bad input that only the device can see.

#include <future>

#include "ops/kernels.hpp"
#include "support/arrays.hpp"
#include "support/conformance.hpp"

namespace {

template <class Action>
auto on_another_thread(const Action& action) {
  return std::async(std::launch::async, action).get();
}

/// A take from four elements, on a queue that the test's thread does not use.
struct BadTake {
  explicit BadTake(const sk::Device& on) : device(on) {}

  sk::Array run(const sk::Array& indices) const { return sk::take(x, indices, {.queue = theirs}); }
  sk::Array run_elsewhere() const {
    return on_another_thread([&] { return run(bad); });
  }

  /// Waits for `theirs` in a way that asks for none of its errors.
  void let_finish() const {
    device.queue().wait_for(theirs.event());
    device.queue().wait();
  }

  sk::Device device;
  sk::Queue theirs = device.create_queue();
  sk::Array x = sk::asarray(device, ramp(4));
  sk::Array good = sk::asarray(device, Ints{0, 1, 1, 2}, {2, 2});
  sk::Array bad = sk::asarray(device, Ints{0, 9, 1, 2}, {2, 2});
};

testing::AssertionResult hears(const std::function<void()>& action) {
  return refuses({"take", "index 9"}, action);
}

TEST_P(Conformance, ANegativePowerOfAnIntegerIsAFault) {
  const sk::Array x = sk::asarray(device, Ints{1, 2, 3});
  const auto refused = [](const sk::Array& result) {
    return refuses({"pow", "negative power -2"}, [&] {
      std::vector<std::byte> bytes(result.buffer().size());
      result.copy_bytes_to(bytes);
    });
  };
  const sk::Array y = sk::asarray(device, Ints{3, -2, 2});
  EXPECT_TRUE(refused(sk::pow(x, y)));
  const sk::CommandList list =
      queue.capture([&] { sk::pow(x, y, {.out = y}); }, {.unordered = true});
  queue.submit(list);
  EXPECT_TRUE(refused(y));
  EXPECT_EQ(y.to_vector<int>(), (Ints{1, 0, 9}));

  // The lanes that a short array leaves over would have an exponent below 0.
  const sk::Fused total =
      sk::fuse([](const auto& base, const auto& shift) { return sum(pow(base, base - shift)); });
  EXPECT_EQ(total(x + 1, 2).to_vector<std::int64_t>()[0], 1 + 3 + 16);
  EXPECT_TRUE(refused(total(x, 3)));
  EXPECT_EQ(total(x.slice(0, {3}), 3).to_vector<std::int64_t>()[0], 0);
}

TEST_P(Conformance, AFaultDoesNotPassToTheNextOwnerOfItsResultsMemory) {
  const BadTake take(device);
  device.wait();
  device.pool().trim(0);
  take.run_elsewhere();
  take.let_finish();
  std::vector<sk::Array> fresh;
  while (fresh.size() < 4) {
    fresh.push_back(sk::asarray(device, ramp(4)));
    EXPECT_EQ(fresh.back().to_vector<int>(), ramp(4));
  }
  EXPECT_TRUE(hears([&] { take.theirs.wait(); }));
}

TEST_P(Conformance, AFaultBelongsToItsOwnResult) {
  const BadTake take(device);
  const auto [before, spoiled, after] = on_another_thread(
      [&] { return std::array{take.run(take.good), take.run(take.bad), take.run(take.good)}; });
  EXPECT_EQ(after.to_vector<int>(), (Ints{0, 1, 1, 2}));
  EXPECT_EQ(before.to_vector<int>(), (Ints{0, 1, 1, 2}));
  EXPECT_TRUE(hears([&, &result = spoiled] { result.to_vector<int>(); }));
}

TEST_P(Conformance, AFaultInAListBelongsToItsOwnRun) {
  const BadTake take(device);
  const sk::Array indices = take.good.copy();
  const sk::CommandList list = queue.capture([&] { sk::take(take.x, indices); });
  queue.submit(list);
  on_another_thread([&] {
    take.theirs.copy(indices.buffer(), take.bad.buffer());
    take.theirs.submit(list);
  });
  queue.copy(indices.buffer(), take.good.buffer());
  queue.submit(list);
  EXPECT_NO_THROW(queue.wait());
  EXPECT_TRUE(hears([&] { take.theirs.wait(); }));
}

TEST_P(Conformance, AFaultOutlivesItsThreadAndQueueButHasNoHeir) {
  const BadTake take(device);
  queue.wait_for(on_another_thread([&] {
    const sk::Queue brief = device.create_queue();
    sk::take(take.x, take.bad, {.queue = brief});
    return brief.event();
  }));
  queue.wait();
  EXPECT_NO_THROW(on_another_thread([&] { device.create_queue().wait(); }));
  // The pool's blocks are the last to know of the queue.
  for (const auto kind : {sk::MemoryKind::device, sk::MemoryKind::host}) device.pool(kind).trim(0);
  EXPECT_TRUE(hears([&] { device.wait(); }));
}

TEST_P(Conformance, AFaultIsHeardThroughAViewOfItsResult) {
  const BadTake take(device);
  EXPECT_TRUE(hears([&] { take.run_elsewhere().transpose().to_vector<int>(); }));
  const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "taken.npy";
  EXPECT_TRUE(hears([&] { sk::save_npy(path, take.run_elsewhere().transpose()); }));
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_P(Conformance, AFaultFollowsAReplacedResult) {
  const BadTake take(device);
  sk::Array old;
  const sk::Array moved = take.good.copy();
  const sk::CommandList list = queue.capture([&] { old = sk::take(take.x, take.bad); });
  queue.zero(old.buffer());
  list.replace(old.buffer(), moved.buffer());
  on_another_thread([&] { take.theirs.submit(list); });
  take.let_finish();
  EXPECT_NO_THROW(old.to_vector<int>());
  EXPECT_TRUE(hears([&] { moved.to_vector<int>(); }));
}

TEST_P(Conformance, FaultsThatNobodyCollectsHoldNoMemory) {
  const BadTake take(device);
  const auto used = [&] {
    return device.pool().statistics().used_bytes +
           device.pool(sk::MemoryKind::host).statistics().used_bytes;
  };
  device.wait();
  const std::size_t before = used();
  const sk::Array kept = take.run_elsewhere();
  for (int thread = 0; thread < 300; ++thread) {
    on_another_thread(
        [&] { take.theirs.submit(take.theirs.capture([&] { take.run(take.bad); })); });
  }
  take.let_finish();
  EXPECT_EQ(used(), before + kept.buffer().whole().size());
  EXPECT_TRUE(hears([&] { kept.to_vector<int>(); }));
  EXPECT_TRUE(hears([&] { take.theirs.wait(); }));
}

// Work items race to write a record, so their notes may be mixed.
TEST_P(Conformance, AFaultsNotesDifferOnlyInTheIndex) {
  const char* const code = R"(
#include "dtype.h"
#include "query/index.h"
kernel void note(global long* records) {
  const Bounds bounds = {4, 1};
  checked_index(9, bounds, records);
  checked_index(-9, bounds, records + 4);
})";
  const sk::BuildOptions options{.macros = {{"WIDTH", "1"}, {"INDEX", "INT32"}},
                                 .headers = sk::kernel_files()};
  const sk::Buffer records = upload(std::vector<std::int64_t>(8));
  queue.launch(sk::build_module(device, {.code = code}, options).kernel(), {.global = {1}},
               records);
  const auto notes = download<std::int64_t>(records);
  EXPECT_EQ(notes, (std::vector<std::int64_t>{1, 9, 4, notes[3], 1, -9, 4, notes[3]}));
}

}  // namespace
