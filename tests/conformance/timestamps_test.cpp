#include "support/conformance.hpp"

namespace {

using namespace std::chrono_literals;
using HostClock = std::chrono::steady_clock;

constexpr int slow_rounds = 5'000'000;

TEST_P(Conformance, AListWritesItsKernelsTimestampsOnEachRun) {
  const sk::Buffer data = upload(ramp(1));
  const sk::Buffer records = device.allocate(2 * sk::timestamps_size);
  const auto launch = [&](std::size_t slot, int rounds) {
    const sk::Buffer record = records.sub(slot * sk::timestamps_size, sk::timestamps_size);
    queue.launch(common("slow_add"), {.global = {1}, .timestamps = record}, data, 1, rounds);
  };
  const auto both = [&] {
    launch(0, slow_rounds);
    queue.barrier();
    launch(1, 1);
  };
  const std::array lists{queue.capture(both), queue.capture(both, {.unordered = true})};

  std::optional<std::chrono::nanoseconds> last_start;
  for (int run = 0; run < 5; ++run) {
    const HostClock::time_point start = HostClock::now();
    run == 0 ? both() : queue.submit(lists.at(run % 2));
    const std::vector<sk::KernelTimes> times = sk::read_timestamps(records);
    ASSERT_EQ(times.size(), 2U);
    // No device runs five million dependent steps in under a millisecond.
    EXPECT_GT(times[0].context, 1ms);
    EXPECT_LE(times[0].context, times[0].global);
    EXPECT_LT(times[1].start + times[1].global - times[0].start, (HostClock::now() - start) * 1.01);
    EXPECT_GE(times[1].start + 1us, times[0].start + times[0].global);
    EXPECT_TRUE(last_start < times[0].start);
    last_start = times[1].start;
  }
  EXPECT_EQ(download<int>(data)[0], 10);
}

TEST_P(Conformance, TimestampBuffersOfTheWrongSizeOrPlaceAreRefused) {
  const sk::Buffer records = device.allocate(64);
  for (const sk::Buffer& wrong : {records, records.sub(8, 32)}) {
    EXPECT_TRUE(refuses({"timestamps", "32"}, [&] {
      queue.launch(common("add"), {.global = {1}, .timestamps = wrong}, records, 1);
    }));
  }
  EXPECT_TRUE(refuses({"40", "32"}, [&] { sk::read_timestamps(records.sub(0, 40)); }));
}

}  // namespace
