#include <algorithm>
#include <array>
#include <future>

#include "support/conformance.hpp"
#include "support/numbers.hpp"

namespace {

using Octets = std::vector<std::uint8_t>;
using sk::MemoryKind;
using sk::mib;

constexpr std::array memory_kinds{MemoryKind::device, MemoryKind::host, MemoryKind::shared};

TEST_P(Conformance, CopiesGoBetweenEveryKindOfMemory) {
  for (const MemoryKind from_kind : memory_kinds) {
    for (const MemoryKind to_kind : memory_kinds) {
      const sk::Buffer from = device.allocate(400, {.kind = from_kind});
      const sk::Buffer to = device.allocate(400, {.kind = to_kind, .uncached = true});
      EXPECT_EQ(to.kind(), to_kind);
      queue.write(from, ramp(100));
      queue.zero(to);
      queue.copy(to.sub(4, 200), from.sub(40, 200));
      Ints expected(100, 0);
      std::ranges::copy(ramp(50, 1, 10), expected.begin() + 1);
      EXPECT_EQ(download<int>(to), expected);
    }
  }
}

TEST_P(Conformance, HostAndKernelsTakeTurnsOnHostAndSharedMemory) {
  for (const MemoryKind kind : {MemoryKind::host, MemoryKind::shared}) {
    const sk::Buffer data = device.allocate(64 * sizeof(int), {.kind = kind});
    std::ranges::copy(ramp(64), data.host_span<int>().begin());
    for (const sk::Advice advice : {sk::Advice::read_mostly, sk::Advice::prefer_host,
                                    sk::Advice::prefer_device, sk::Advice::normal}) {
      data.advise(advice);
    }
    queue.prefetch(data);
    add_one_slowly(queue, data);
    queue.prefetch(data, sk::Location::host);
    EXPECT_TRUE(std::ranges::equal(data.host_span<int>(), ramp(64, 1, 1)));
    data.sub(4, 4).host_span<int>()[0] = -1;
    queue.launch(common("add"), {.global = {64}}, data, 10);
    EXPECT_EQ(data.host_span<int>()[1], 9);
  }
  EXPECT_TRUE(refuses({"Queue::read"}, [&] { device.allocate(4).host_span(); }));
}

TEST_P(Conformance, AnOverlappingCopyReadsItsSourceFirst) {
  const sk::Buffer data = upload(ramp(100'000));
  queue.copy(data.sub(4, data.size() - 4), data.sub(0, data.size() - 4));
  Ints expected = ramp(100'000, 1, -1);
  expected[0] = 0;
  EXPECT_EQ(download<int>(data), expected);
}

TEST_P(Conformance, FillsTakeAnyPatternAtAnyOffsetAndStayInBounds) {
  for (const std::size_t width : {1, 2, 3, 4, 8, 12, 128, 20'000}) {
    for (const std::size_t offset : {0, 1, 6, 256}) {
      Octets pattern(width);
      for (std::size_t index = 0; index < width; ++index) pattern[index] = index % 251 + 1;
      const std::size_t size = width * (100'000 / width);
      const sk::Buffer data = device.allocate(offset + size + 5);
      queue.set(data, 0xff);
      queue.fill_bytes(data.sub(offset, size), std::as_bytes(std::span{pattern}));
      Octets expected(data.size(), 0xff);
      for (std::size_t index = 0; index < size; ++index) {
        expected[offset + index] = pattern[index % width];
      }
      ASSERT_EQ(download<std::uint8_t>(data), expected) << width << " bytes at " << offset;
    }
  }
  const sk::Buffer doubles = device.allocate(24);
  queue.fill(doubles, 0.25);
  EXPECT_EQ(download<double>(doubles), std::vector<double>(3, 0.25));
}

TEST_P(Conformance, LargeTransfersArriveWholeOnAnyNumberOfThreads) {
  int round = 0;
  for (const unsigned threads : {1U, 5U, 0U}) {
    sk::set_thread_limit(threads);
    for (const std::size_t count : {20'000, 524'289, 6'000'001}) {
      Ints values = ramp(count, 3, ++round);
      const sk::Buffer data = device.allocate(count * sizeof(int) + 4).sub(4, count * sizeof(int));
      queue.write(data, values);
      std::ranges::fill(values, -1);  // The caller may reuse the source at once.
      queue.read(values, data);
      ASSERT_TRUE(values == ramp(count, 3, round)) << count << " on " << threads;
    }
  }
}

TEST_P(Conformance, AllocationsHaveTheAlignmentAskedFor) {
  if (!device.properties().addresses) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"address"},
                           [&] { device.allocate(8, {.alignment = 65536}); }));
    return;
  }
  for (const std::size_t alignment : {16, 4096, 65536}) {
    const sk::Buffer data = device.allocate(40, {.alignment = alignment, .addressable = true});
    EXPECT_EQ(sk::address_of(data.address()) % alignment, 0U);
    // Also a copy between memory with and without an address, where a device has both.
    queue.copy(data, upload(ramp(10)));
    EXPECT_EQ(download<int>(data), ramp(10));
  }
}

TEST_P(Conformance, ABufferOverFourGigabytesIsAddressedInFull) {
  constexpr std::size_t size = 4 * sk::gib + 4096;
  if (device.properties().max_allocation < size) GTEST_SKIP() << "this device cannot hold one";
  {
    // Only its ends are touched, so a CPU device needs no memory for the rest.
    const sk::Buffer data = device.allocate(size);
    const sk::Buffer first = data.sub(0, 4096);
    const sk::Buffer last = data.sub(size - 4096, 4096);
    queue.zero(first);
    queue.zero(last);
    const sk::Kernel mark = compile("kernel void k(global int* p, ulong at) { p[at] = 1; }");
    queue.launch(mark, {.global = {1}}, data, size / sizeof(int) - 1);
    EXPECT_EQ(download<int>(first), Ints(1024, 0));
    EXPECT_EQ(download<int>(last).back(), 1);
  }
  device.pool().trim();
}

TEST_P(Conformance, EmptyBuffersAreOrdinary) {
  const sk::Buffer none = upload(Ints{});
  queue.zero(none);
  queue.copy(none, device.allocate(8).sub(8, 0));
  queue.launch(common("add"), {.global = {0}}, none, 1);
  EXPECT_TRUE(download<int>(none).empty());
}

TEST_P(Conformance, BadMemoryRequestsNameTheirValues) {
  const sk::Buffer data = device.allocate(16);
  EXPECT_TRUE(refuses({"12", "8", "16"}, [&] { data.sub(8, 12); }));
  EXPECT_TRUE(refuses({"16"}, [&] { data.sub(SIZE_MAX, 2); }));
  EXPECT_TRUE(refuses({"16", "8"}, [&] { queue.copy(data, data.sub(0, 8)); }));
  EXPECT_TRUE(refuses({"16", "20"}, [&] { queue.write(data, ramp(5)); }));
  EXPECT_TRUE(refuses({"12", "16"}, [&] { queue.fill(data, std::array{1, 2, 3}); }));
  EXPECT_TRUE(refuses({"null"}, [&] { queue.zero(sk::Buffer{}); }));
  EXPECT_TRUE(refuses({"48", "power of two"}, [&] { device.allocate(4, {.alignment = 48}); }));
  EXPECT_TRUE(fails_with(sk::ErrorCode::out_of_memory, {"largest"},
                         [&] { device.allocate(SIZE_MAX - 1); }));
}

TEST_P(Conformance, ThePoolReusesBusyMemoryOnlyOnItsOwnQueue) {
  const sk::Pool pool = device.pool();
  const sk::Kernel add = common("add");
  const sk::Queue other = device.create_queue();
  pool.trim();
  const sk::PoolStatistics before = pool.statistics();
  const sk::HostEvent gate;
  sk::NativeMemory first;
  {
    // A launch that is held back owns its buffer, so only work in the driver leaves it busy.
    const sk::Buffer data = queue.allocate(mib);
    first = data.native();
    EXPECT_EQ(pool.statistics().used_bytes, before.used_bytes + mib);
    queue.launch(add, {.global = {64}}, data, 1);
  }
  EXPECT_EQ(pool.statistics().cached_bytes, mib);
  const sk::Buffer again = queue.allocate(mib);
  EXPECT_EQ(again.native().address, first.address);
  EXPECT_EQ(again.native().handle, first.handle);
  EXPECT_EQ(pool.statistics().hits, before.hits + 1);

  queue.wait_for(gate);
  queue.launch(add, {.global = {64}}, queue.allocate(mib), 1);
  const sk::Buffer elsewhere = other.allocate(mib);
  other.zero(elsewhere);
  other.event().wait(std::chrono::seconds(20));
  gate.signal();
}

TEST_P(Conformance, ThePoolKeepsToItsCapByEmptyingItself) {
  const sk::Pool pool = device.pool();
  pool.trim();
  const std::size_t base = pool.statistics().used_bytes;
  pool.set_cap(base + 8 * mib);
  add_one_slowly(queue, queue.allocate(6 * mib).sub(0, 4));
  const sk::Buffer kept = queue.allocate(3 * mib);
  EXPECT_EQ(pool.statistics().cached_bytes, 0U);
  EXPECT_TRUE(
      fails_with(sk::ErrorCode::out_of_memory, {"6 MiB", "cap"}, [&] { queue.allocate(6 * mib); }));
  EXPECT_EQ(pool.statistics().used_bytes, base + 3 * mib);
  pool.set_cap(SIZE_MAX);
  queue.allocate(6 * mib);
  EXPECT_GE(pool.statistics().peak_bytes, base + 9 * mib);
  pool.trim();
  EXPECT_EQ(pool.statistics().cached_bytes, 0U);
}

TEST_P(Conformance, ThreadsThatFitUnderTheCapAreNeverRefused) {
  const sk::Pool pool = device.pool();
  pool.set_cap(pool.statistics().used_bytes + 16 * mib);
  const auto work = [&](std::size_t seed) {
    const sk::Queue own = device.create_queue();
    for (std::size_t round = 0; round < 100; ++round) {
      own.zero(own.allocate((1 + (seed + round) % 3) * mib).sub(0, 4));
    }
  };
  std::vector<std::future<void>> threads(4);
  for (std::size_t seed = 0; seed < threads.size(); ++seed)
    threads[seed] = std::async(std::launch::async, work, seed);
  for (auto& thread : threads) EXPECT_NO_THROW(thread.get());
  pool.set_cap(SIZE_MAX);
}

TEST_P(Conformance, ThePoolEmptiesItselfWhenTheDeviceIsFull) {
  if (device.properties().unified_memory) GTEST_SKIP() << "this would fill the host's memory";
  const sk::Pool pool = device.pool();
  pool.trim();
  const std::size_t slice = device.properties().total_memory / 16;
  std::vector<sk::Buffer> held;
  EXPECT_TRUE(fails_with(sk::ErrorCode::out_of_memory, {"no room"}, [&] {
    while (held.size() < 32) held.push_back(device.allocate(slice));
  }));
  held.resize(held.size() - 3);
  EXPECT_GT(pool.statistics().cached_bytes, 2 * slice);
  EXPECT_EQ(device.allocate(2 * slice).size(), 2 * slice);
  held.clear();
  EXPECT_LE(pool.statistics().cached_bytes, device.properties().total_memory / 4);
  pool.trim();
}

}  // namespace
