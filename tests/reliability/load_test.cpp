// STOKER_TEST_OPERATIONS sets the length of the load.

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <future>

#include "reliability/driver_spy.hpp"
#include "reliability/isolation.hpp"
#include "reliability/workload.hpp"
#include "support/numbers.hpp"

namespace {

using sk::mib;

struct Footprint {
  std::size_t heap = 0;
  std::size_t resident = 0;
  std::ptrdiff_t files = 0;
};

Footprint footprint() {
  malloc_trim(0);
  const auto heap = mallinfo2();
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return {heap.uordblks + heap.hblkhd, pages * sysconf(_SC_PAGESIZE),
          std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
}

void on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) {
    threads.push_back(std::async(std::launch::async, work, index));
  }
  for (auto& thread : threads) thread.get();
}

// Half of the threads share the default queue, and all share the kernel and the input.
void mix_operations(const sk::Kernel& scale, const sk::Buffer& input, long operations, int seed) {
  constexpr int threads = 16;
  on_threads(threads, [&](int thread) {
    const sk::Device device = input.device();
    long left = operations / threads;
    const Workload workload(thread % 2 == 0 ? device.queue() : device.create_queue(), scale, input,
                            [&](const auto& operation) { --left, operation(); });
    std::mt19937 random(seed * threads + thread);
    while (left > 0 && !testing::Test::HasFailure()) {
      const Workload::Step& step = Workload::steps()[random() % Workload::steps().size()];
      if (!step.is_slow || random() % 16 == 0) (workload.*step.run)();
    }
  });
}

TEST_P(Conformance, LoadLeavesMemoryAndHandlesFlat) {
  const char* asked = std::getenv("STOKER_TEST_OPERATIONS");
  const long operations = asked != nullptr ? std::stol(asked) : 20'000;
  constexpr int rounds = 10;
  constexpr int warm_rounds = 3;  // Drivers and allocators grow to their working size.
  // Left to itself, glibc raises this, and then each thread's arena keeps megabytes that are free.
  mallopt(M_TRIM_THRESHOLD, 128 * sk::kib);
  const sk::Kernel scale = common("scale");
  const sk::Buffer input = upload(ramp(Workload::size));
  spy::Objects warm_objects;
  Footprint warm;
  Footprint now;
  for (int round = 1; round <= rounds && !HasFailure(); ++round) {
    mix_operations(scale, input, operations / rounds, round);
    const spy::Objects objects = spy::objects_at_rest(device);
    now = footprint();
    if (round == warm_rounds) std::tie(warm, warm_objects) = std::tie(now, objects);
    long handles = 0;
    for (const auto& [type, number] : objects) handles += number;
    std::cout << fmt::format("{} operations: heap {} KiB, resident {} MiB, {} handles, {} files\n",
                             operations / rounds * round, now.heap / sk::kib, now.resident / mib,
                             handles, now.files);
  }
  if (HasFailure()) return;
  // Level Zero's events come in pools, which grow to the most that were ever in use.
  for (auto& [type, number] : warm_objects) number += device.backend() == "level_zero" ? 2 : 0;
  EXPECT_EQ(spy::objects_beyond(warm_objects, device), spy::Objects{});
  EXPECT_LE(now.files, warm.files);
  if (is_sanitized) return;  // Their allocators hold on to what is freed.
  EXPECT_LE(now.heap, warm.heap + mib);
  EXPECT_LE(now.resident, warm.resident + 32 * mib);
}

TEST_P(Conformance, ThreadsTimeTheirWorkWhileTracesComeAndGo) {
  const TemporaryFolder folder;
  const sk::Kernel add = common("add");
  on_threads(4, [&](int thread) {
    const sk::Queue own = device.create_queue();
    const sk::Buffer data = upload(Ints(64, 0));
    sk::Timer timer(own, {.max_samples = 3});
    int runs = 0;
    for (int round = 0; round < 3; ++round) {
      const auto path = folder.path() / fmt::format("{}.json", thread);
      sk::Trace trace(path);
      const sk::Timing timing = timer.measure([&] {
        const sk::TraceSpan span("step");
        own.launch(add, {.global = {64}}, data, 1);
        ++runs;
      });
      trace.finish();
      EXPECT_FALSE(timing.device.seconds.empty());
      EXPECT_NE(sk::read_file(path, 64 * mib).find("\"step\""), std::string::npos);
    }
    EXPECT_EQ(download<int>(data), Ints(64, runs));
  });
}

TEST_P(Conformance, AProducerThatAllocatesAndNeverWaitsIsHeldBack) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer would touch these gigabytes";
  const std::size_t total = device.properties().total_memory;
  const std::size_t block = std::min(total / 16, device.properties().max_allocation);
  std::size_t most_held = 0;
  for (int round = 0; round < 24; ++round) {
    add_one_slowly(queue, device.allocate(block).sub(0, 64));
    const sk::PoolStatistics statistics = device.pool().statistics();
    most_held = std::max(most_held, statistics.used_bytes + statistics.cached_bytes);
  }
  EXPECT_LE(most_held, total / 4 + 2 * block);
  device.pool().trim();
}

TEST_P(Conformance, AProducerOfLongListsIsHeldBack) {
  if (device.backend() == "cuda") GTEST_SKIP() << "a graph is one command to CUDA";
  const sk::Buffer data = upload(Ints(64, 0));
  const sk::CommandList list = queue.capture([&] {
    const sk::Kernel add = common("add");
    for (int launch = 0; launch < 500; ++launch) queue.launch(add, {.global = {64}}, data, 1);
  });
  for (int launch = 0; launch < 20; ++launch) add_one_slowly(queue, data);
  const sk::Event early = queue.event();
  for (int run = 0; run < 14; ++run) queue.submit(list);
  EXPECT_TRUE(early.done());
  EXPECT_EQ(download<int>(data), Ints(64, 20 + 14 * 500));
}

}  // namespace
